#pragma once

#include <algorithm>
#include <cmath>
#include <opencv2/core/mat.hpp>

// Repairs of a map of the things' nearness, which is 0 on the ground and the sky.

namespace gnomon::render {

/// Whether two neighbouring pixels lie on different surfaces.
inline bool IsDepthEdge(float nearness, float other) {
  constexpr float kLeastStepShare = 0.03F;
  return std::abs(nearness - other) > kLeastStepShare * std::max(nearness, other);
}

/// Stereo matching fattens what is in front. This moves each depth edge within `area` onto a clearly stronger
/// edge of the picture nearby.
void SnapOutlines(const cv::Mat3b& picture, const cv::Rect& area, cv::Mat1f& things);

/// Gives each zero the mean of the nearest values that are not zero.
void SpreadIntoZeros(cv::Mat1f& values);

}  // namespace gnomon::render
