#pragma once

#include <Eigen/Core>
#include <span>

#include "estimation/grid.h"
#include "estimation/photometry/curve_family.h"

namespace gnomon {

/// How a camera's noise varies with the level. A sensor's variance is proportional to the light, plus a
/// little read noise, so the tone curve's slope shows in it. That holds only while nothing has smoothed the
/// picture.
class NoiseProfile {
 public:
  /// Reads two frames of a still view in some rows of cells, far from movers. `mover_distance` is in cells.
  void Add(const cv::Mat3b& before, const cv::Mat3b& now, const Grid& grid, const cv::Mat1b& mover_distance,
           cv::Range rows);

  /// Whether the noise is independent between pixels and channels, as no codec or noise filter leaves it.
  bool IsWhite() const;

  double pairs() const { return counts_.col(1).sum(); }

  /// Sets the negative log-likelihood of each of CurveShapes().
  void FitCurves(const Response& nominal, std::span<float> costs) const;

 private:
  static constexpr int kLevelsPerBin = 8;
  static constexpr int kBins = 256 / kLevelsPerBin;
  using Sums = Eigen::Array<double, kBins, 3>;  ///< By level and channel.

  void AddPair(const cv::Vec3b* before, const cv::Vec3b* now);

  Sums counts_ = Sums::Zero();
  Sums variances_ = Sums::Zero();
  // Sums over the changes of green: their squares, and their products with those of the next pixel and of
  // red.
  double squares_ = 0;
  double with_neighbour_ = 0;
  double with_red_ = 0;
};

}  // namespace gnomon
