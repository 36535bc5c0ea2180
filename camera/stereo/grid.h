#pragma once

#include <opencv2/core/mat.hpp>

namespace gnomon::stereo {

/// The left pixels that are matched: every `stride`th of every `stride`th row, from the top left corner.
struct Grid {
  cv::Size picture;
  int stride;
  int range;  ///< Disparities 0 to `range` - 1 are searched.

  int columns() const { return (picture.width + stride - 1) / stride; }
  int rows() const { return (picture.height + stride - 1) / stride; }
};

/// Calls `work` with the stride, which for the usual ones is a constant: loops over nodes then become SIMD
/// code.
template <typename Work>
void WithStride(const Grid& grid, const Work& work) {
  if (grid.stride == 2) return work(std::integral_constant<std::ptrdiff_t, 2>());
  if (grid.stride == 3) return work(std::integral_constant<std::ptrdiff_t, 3>());
  work(std::ptrdiff_t{grid.stride});
}

/// A matrix that may be read `margin` elements beyond each of its edges.
template <typename Value>
cv::Mat_<Value> WithMargin(cv::Size size, cv::Size margin, Value fill) {
  return cv::Mat_<Value>(size + margin * 2, fill)(cv::Rect(cv::Point(margin), size));
}

/// One eye's blurred brightness, with its edge repeated for kBrightnessMargin pixels.
using Brightness = cv::Mat1s;
inline constexpr int kBrightnessMargin = 16;

/// The whole disparity of a node that has none. It is far from every real one.
inline constexpr std::int16_t kUnmatched = -100;

}  // namespace gnomon::stereo
