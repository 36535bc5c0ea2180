#pragma once

#include <opencv2/core/mat.hpp>

namespace gnomon {

/// What is laid over a picture. In encoded values of 0..1, as a broadcast keyer works,
///
///     composite = fill + (1 - alpha) * shadow * picture
///
/// within `area`. Nothing changes outside it.
struct Layers {
  static constexpr float kOne = 65535;

  cv::Rect area;
  cv::Mat4w fill;    ///< Red, green and blue, already multiplied by alpha; and alpha. Added light has none.
  cv::Mat4w shadow;  ///< Red, green and blue, which are 1 where there is none; the fourth is unused.

  /// `at` is within the area, from its top left.
  bool Changes(cv::Point at) const { return fill(at) != cv::Vec4w() || shadow(at) != cv::Vec4w::all(65535); }
  float Alpha(cv::Point at) const { return static_cast<float>(fill(at)[3]) / kOne; }

  /// The share of the picture's value that is left.
  float Kept(cv::Point at, int channel) const {
    return (1 - Alpha(at)) * static_cast<float>(shadow(at)[channel]) / kOne;
  }
  float Over(cv::Point at, int channel, float value) const {
    return static_cast<float>(fill(at)[channel]) / kOne + Kept(at, channel) * value;
  }
};

}  // namespace gnomon
