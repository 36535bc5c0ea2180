#include "estimation/photometry/response_table.h"

namespace gnomon {

ResponseTable::ResponseTable(const Response& response)
    : response_(response), linear_of_byte_(response.DecodingTable()) {
  for (size_t slot = 0; slot < kSlots; ++slot)
    linear_[slot] = response.Decode(ToFloat(slot) / (255 * kSlotsPerLevel));
  TabulateLogarithms();

  // Under a power law, light over its slope is (level + offset) / exponent.
  const auto light_over_slope = [&](float level) {
    constexpr float kReach = 2;
    return response.Decode(level / 255) * 2 * kReach /
           std::max(1e-6F, response.Decode((level + kReach) / 255) - response.Decode((level - kReach) / 255));
  };
  const float dark = 255 * response.Encode(kExposure.shade_light);
  const float bright = 255 * response.Encode(kExposure.sunlit_light);
  const float rise = std::max(1.0F, light_over_slope(bright) - light_over_slope(dark));
  offset_ = std::clamp(light_over_slope(dark) * (bright - dark) / rise - dark, 0.0F, 255.0F);
  exponent_ = std::log(kExposure.sunlit_light / kExposure.shade_light) /
              std::log(std::max(1.1F, (bright + offset_) / (dark + offset_)));
}

Rgb ResponseTable::MeanLight(const cv::Mat3b& picture) const {
  const cv::Vec3f bgr = gnomon::MeanLight(picture, linear_of_byte_);
  return {bgr[2], bgr[1], bgr[0]};
}

void ResponseTable::SetGlare(float glare, const cv::Mat3b& picture) {
  veil_ = glare > 0 ? Rgb(glare * MeanLight(picture)) : Rgb::Zero();
  if (((veil_ - tabulated_veil_).abs() > 0.1F * veil_ + 1e-4F).any()) TabulateLogarithms();
}

void ResponseTable::TabulateLogarithms() {
  tabulated_veil_ = veil_;
  // The veil's own noise stays when it is taken off.
  const Rgb floor = std::max(linear_of_byte_[1] / 2, 5e-4F) + veil_ / 8;
  for (size_t slot = 0; slot < kSlots; ++slot)
    log_[slot] = (Unveiled(Rgb::Constant(linear_[slot])) + floor).log();
  for (size_t level = 0; level < log_of_byte_.size(); ++level)
    log_of_byte_[level] = log_[level * kSlotsPerLevel];
}

Rgb ResponseTable::Levels(const Rgb& radiance) const {
  return (radiance + veil_).unaryExpr([&](float linear) { return 255 * response_.Encode(linear); });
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
  return Unveiled(Rgb(red, green, blue) / ToFloat(region.area()));
}

}  // namespace gnomon
