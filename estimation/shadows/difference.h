#pragma once

#include "estimation/picture/background.h"

namespace gnomon {

/// A steadied frame beside the still scene that it has been compared with.
struct Difference {
  const Tone& tone;
  const Grid& grid;
  const cv::Mat3b& picture;
  const DisparityMap& disparity;
  const Background& background;
  float noise_levels;

  /// The logarithm of present over remembered light.
  Rgb LogRatio(cv::Point pixel) const {
    return tone.Log(LevelsOf(picture(pixel))) - tone.Log(background.Levels(pixel));
  }

  /// Its standard deviation, in the darkest channel.
  float LogNoise(cv::Point pixel) const {
    return tone.exponent() * noise_levels /
           (LevelsOf(picture(pixel)).minCoeff() + tone.offset() + noise_levels);
  }
};

}  // namespace gnomon
