#pragma once

#include <cstdint>
#include <vector>

#include "camera/frame.h"
#include "camera/response.h"
#include "estimation/daylight/light.h"

namespace gnomon::demo {

/// Disparity without error, from depth in metres. `focal_baseline` is fx times the baseline.
DisparityMap ExactDisparity(const cv::Mat1f& depth, double focal_baseline);

/// What a camera makes of light and of depth. Equal seeds give equal noise.
class Sensor {
 public:
  /// `noise` scales every error; 1 is a good machine-vision camera.
  Sensor(const Response& response, float noise, int columns);

  /// Red, green and blue radiance, times `gains`, with shot and read noise, clipped and encoded.
  cv::Mat3b Expose(const cv::Mat3f& radiance, const Rgb& gains, std::uint64_t seed) const;

  /// As a depth camera reports it: with blotchy noise, in steps of 1/16 pixel, and with holes where its
  /// second eye cannot see. Without noise it stays exact.
  DisparityMap Measure(const DisparityMap& exact, std::uint64_t seed) const;

 private:
  float noise_;
  /// By the square root of the linear value: the encoded value in the upper 16 bits and the deviation of its
  /// noise in the lower, both in 1/64 of a pixel level.
  std::vector<int> levels_;
  std::vector<std::int16_t> deviates_;  ///< Normal, in 1/256.
};

}  // namespace gnomon::demo
