#include "estimation/photometry/response_table.h"

namespace gnomon {

ResponseTable::ResponseTable(const Response& response)
    : offset_(response.curve == Response::Curve::kSrgb ? 0.055F * 255 : 0),
      exponent_(response.curve == Response::Curve::kSrgb ? 2.4F : response.gamma),
      linear_of_byte_(response.DecodingTable()) {
  const float floor = std::max(linear_of_byte_[1] / 2, 5e-4F);
  for (size_t slot = 0; slot < kSlots; ++slot) {
    linear_[slot] = response.Decode(ToFloat(slot) / (255 * kSlotsPerLevel));
    log_[slot] = std::log(linear_[slot] + floor);
  }
  for (size_t level = 0; level < log_of_byte_.size(); ++level)
    log_of_byte_[level] = log_[level * kSlotsPerLevel];
}

Rgb ResponseTable::Mean(const cv::Mat3b& picture, cv::Rect region) const {
  float red = 0;
  float green = 0;
  float blue = 0;
  for (int y = region.y; y < region.y + region.height; ++y) {
    for (const cv::Vec3b& bgr : std::span(picture[y] + region.x, static_cast<size_t>(region.width))) {
      blue += linear_of_byte_[bgr[0]];
      green += linear_of_byte_[bgr[1]];
      red += linear_of_byte_[bgr[2]];
    }
  }
  return Rgb(red, green, blue) / ToFloat(region.area());
}

}  // namespace gnomon
