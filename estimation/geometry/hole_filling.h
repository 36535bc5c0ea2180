#pragma once

#include <opencv2/core/matx.hpp>
#include <span>

namespace gnomon {

/// In a row of disparity, or of anything proportional to it, a pixel that was not measured.
inline constexpr float kHole = -1;

/// Closes each hole from its two ends. Where those differ, the `colours` of the same pixels divide it. A hole
/// of more than `widest` pixels is the sky, or beyond the camera's range, and becomes 0.
void FillHoles(std::span<const cv::Vec3b> colours, int widest, std::span<float> row);

/// The sum of the channels' differences.
inline int ColourDistance(const cv::Vec3b& a, const cv::Vec3b& b) {
  return std::abs(a[0] - b[0]) + std::abs(a[1] - b[1]) + std::abs(a[2] - b[2]);
}

}  // namespace gnomon
