#pragma once

#include "estimation/background/background.h"

namespace gnomon {

/// A steadied frame beside the still scene that it has been compared with.
struct Difference {
  const ResponseTable& response;
  const Grid& grid;
  const cv::Mat3b& picture;
  const DisparityMap& disparity;
  const Background& background;
  const Changes& changes;
  float noise_levels;

  DepthChange Depth(cv::Point pixel) const {
    return background.has_depth() ? background.CompareDepth(pixel, disparity) : DepthChange::kUnknown;
  }

  /// Changed pixels are scattered over more memory than the near caches hold.
  void Prefetch(cv::Point pixel) const {
    __builtin_prefetch(&picture(pixel));
    for (size_t channel = 0; channel < 3; ++channel) __builtin_prefetch(&background.plane(channel)(pixel));
    if (!background.has_depth()) return;
    __builtin_prefetch(&disparity(pixel));
    __builtin_prefetch(&background.disparity_px()(pixel));
  }

  /// The logarithm of present over remembered light.
  Rgb LogRatio(cv::Point pixel) const {
    return response.Log(picture(pixel)) - response.Log(background.Levels(pixel));
  }

  /// Its standard deviation, in the darkest channel.
  float LogNoise(cv::Point pixel) const {
    const cv::Vec3b& bgr = picture(pixel);
    return response.exponent() * noise_levels /
           (ToFloat(std::min({bgr[0], bgr[1], bgr[2]})) + response.offset() + noise_levels);
  }
};

}  // namespace gnomon
