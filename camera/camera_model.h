#pragma once

#include <opencv2/core/mat.hpp>

#include "camera/response.h"

namespace gnomon {

/// What a camera does to light. The estimator undoes it, and the compositor applies it:
///
///     pixel = response.Encode(Falloff(position) * radiance + Veil(picture))
struct CameraModel {
  Response response;
  float glare = 0;       ///< The share of the picture's mean light that lies evenly over all of it.
  float vignetting = 0;  ///< The share of the light that the corners lose; it grows with the radius squared.

  /// The share of the light that reaches a pixel of a picture of this size.
  float Falloff(cv::Point2f pixel, cv::Size size) const;

  /// The linear light that glare adds to each pixel of this picture: blue, green, red.
  cv::Vec3f Veil(const cv::Mat3b& picture) const;

  bool operator==(const CameraModel&) const = default;
};

/// A picture's mean linear light, from a sample of its pixels: blue, green, red.
cv::Vec3f MeanLight(const cv::Mat3b& picture, const std::array<float, 256>& linear_of_level);

}  // namespace gnomon
