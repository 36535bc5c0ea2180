#pragma once

#include <Eigen/Core>
#include <functional>
#include <vector>

namespace gnomon {

/// Each of about unit scale.
using Parameters = Eigen::Matrix<double, 6, 1>;
using Information = Eigen::Matrix<double, 6, 6>;

/// How a residual is distributed.
enum class Tails {
  kNormal,
  kLong,      ///< Student's.
  kOutliers,  ///< Student's, unless it is one of the few that mean nothing; so its cost is bounded.
};

struct Residual {
  double deviations = 0;
  double weight = 1;  ///< Less for one that shares its error with others.
  Tails tails = Tails::kOutliers;
};

/// Appends the residuals under some parameters: always the same ones, in the same order.
using Residuals = std::function<void(const Parameters&, std::vector<Residual>&)>;

/// The most probable parameters near a start, with the normal distribution that fits there.
struct RobustFit {
  Parameters mean;
  Information information;
  double cost = 0;  ///< The negative logarithm of the probability, but for a constant.

  /// Of all parameters together, by Laplace's approximation.
  double LogProbability() const;
  /// Of any smooth function of the parameters.
  double Variance(const std::function<double(const Parameters&)>& quantity) const;
};

/// Levenberg and Marquardt's method, with reweighting. The residuals must bear on every parameter.
RobustFit FitRobustly(const Residuals& residuals, const Parameters& start);

}  // namespace gnomon
