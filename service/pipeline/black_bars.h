#pragma once

#include <array>
#include <opencv2/core/mat.hpp>
#include <optional>

namespace gnomon {

/// Finds the black bars around a picture that was fitted into a frame of another shape. They would count as
/// black ground. The first picture that shows anything gives them, and later ones can only narrow them.
class BlackBars {
 public:
  /// Returns whether the bars have changed.
  bool Observe(const cv::Mat3b& picture);

  /// A copy of `ignore`, which may be empty, that also covers the bars.
  cv::Mat1b AddedTo(const cv::Mat1b& ignore, cv::Size size) const;

 private:
  std::optional<std::array<int, 4>> widths_;  // Left, right, top and bottom.
};

}  // namespace gnomon
