#pragma once

#include <opencv2/core/mat.hpp>
#include <span>
#include <vector>

#include "camera/response.h"

// Measures a tone curve from pixel values whose light has known ratios. Each function throws, with the cause
// and the way out, if they do not fix one.

namespace gnomon {

struct MeasuredResponse {
  Response response;         ///< A table of 256 values that ends at 1.
  double error_levels = 0;   ///< The median by which it misses the measurements.
  double darkest_level = 0;  ///< Below this one and above the next, the curve is extrapolated.
  double brightest_level = 0;
};

/// How often each value occurs in a picture: blue, green, red. A view's histogram does not change when the
/// camera shakes, and hardly when people walk through it (Grossberg and Nayar, 2003).
class LevelHistogram {
 public:
  explicit LevelHistogram(const cv::Mat3b& picture);

  /// The level below which this share of the pixels lies.
  double Quantile(double share, int channel = 1) const;

  /// The mean difference between the two pictures' quantiles, in levels.
  double DistanceTo(const LevelHistogram& other) const;

 private:
  std::array<std::array<double, 256>, 3> shares_up_to_{};
};

struct BracketedPicture {
  LevelHistogram levels;
  double exposure = 0;  ///< In any unit.
};

/// From one view at three or more exposures, in any order.
MeasuredResponse ResponseFromBracket(std::vector<BracketedPicture> pictures);

/// From evenly spaced grey patches in one light. The first one's centre is `first`, and the last one's
/// `last`; they may run against the order of `albedos`.
MeasuredResponse ResponseFromGreyScale(const cv::Mat3b& picture, cv::Point first, cv::Point last,
                                       std::vector<double> albedos);

}  // namespace gnomon
