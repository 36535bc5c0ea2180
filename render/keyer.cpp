#include "render/keyer.h"

#include <algorithm>

namespace gnomon::render {

Keyed NothingToKey(const cv::Mat3b& video) {
  return {video.clone(), cv::Mat4b(video.size(), cv::Vec4b()), cv::Mat3b(video.size(), cv::Vec3b::all(255))};
}

Keyed SplitForKeyer(const cv::Mat3b& video, const cv::Mat3b& shadowed, const cv::Mat3b& composite,
                    const cv::Mat1b& alpha) {
  Keyed keyed = NothingToKey(composite);
  for (int row = 0; row < video.rows; ++row) {
    for (int column = 0; column < video.cols; ++column) {
      const cv::Point at(column, row);
      if (alpha(at) == 0 && composite(at) == video(at)) continue;
      keyed.fill(at)[3] = alpha(at);
      const float uncovered = 1 - static_cast<float>(alpha(at)) / 255;
      for (int c = 0; c < 3; ++c) {
        // A fill cannot subtract, so the shadow never leaves more than the composite has.
        const auto wanted = static_cast<float>(composite(at)[c]);
        const float left =
            std::min(static_cast<float>(shadowed(at)[c]), (wanted + 0.25F) / (uncovered + 1e-6F));
        const auto real = static_cast<float>(video(at)[c]);
        if (left < real) keyed.shadow(at)[c] = cv::saturate_cast<std::uint8_t>(255 * left / real);
        keyed.fill(at)[c] = cv::saturate_cast<std::uint8_t>(
            wanted - uncovered * real * static_cast<float>(keyed.shadow(at)[c]) / 255);
      }
    }
  }
  return keyed;
}

}  // namespace gnomon::render
