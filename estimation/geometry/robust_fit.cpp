#include "estimation/geometry/robust_fit.h"

#include <Eigen/Cholesky>
#include <cmath>

namespace gnomon {
namespace {

/// Over that of a residual of 0; the two are equal at 4 deviations.
constexpr double kOutlierDensity = 0.02;
constexpr double kDifferenceStep = 5e-4;  ///< Large enough for residuals that are computed in floats.
constexpr int kMostIterations = 15;
constexpr double kSettledCost = 0.03;

/// The root of Student's density with 3 degrees of freedom.
double NearnessOf(const Residual& residual) {
  return 1 / (1 + residual.deviations * residual.deviations / 3);
}

double DensityOf(const Residual& residual) {
  return std::pow(NearnessOf(residual), 2) + (residual.tails == Tails::kOutliers ? kOutlierDensity : 0);
}

/// The share of its weight with which a residual still pulls.
double PullOf(const Residual& residual) {
  const double nearness = NearnessOf(residual);
  return residual.tails == Tails::kNormal ? 1 : nearness * nearness * nearness / DensityOf(residual);
}

double CostOf(const std::vector<Residual>& residuals) {
  double cost = 0;
  for (const Residual& residual : residuals) {
    cost += residual.weight * (residual.tails == Tails::kNormal ? std::pow(residual.deviations, 2) / 2
                                                                : -std::log(DensityOf(residual)));
  }
  return cost;
}

}  // namespace

double RobustFit::LogProbability() const {
  return -cost - information.ldlt().vectorD().array().log().sum() / 2;
}

double RobustFit::Variance(const std::function<double(const Parameters&)>& quantity) const {
  Parameters slopes;
  for (int i = 0; i < slopes.size(); ++i)
    slopes[i] = (quantity(mean + kDifferenceStep * Parameters::Unit(i)) - quantity(mean)) / kDifferenceStep;
  return slopes.dot(information.ldlt().solve(slopes));
}

RobustFit FitRobustly(const Residuals& residuals, const Parameters& start) {
  std::vector<Residual> here;
  std::vector<Residual> there;
  residuals(start, here);
  RobustFit fit{start, Information::Identity(), CostOf(here)};
  std::vector<Parameters> slopes(here.size());
  for (int iteration = 0; iteration < kMostIterations; ++iteration) {
    for (int i = 0; i < start.size(); ++i) {
      there.clear();
      residuals(fit.mean + kDifferenceStep * Parameters::Unit(i), there);
      for (size_t r = 0; r < here.size(); ++r)
        slopes[r][i] = (there[r].deviations - here[r].deviations) / kDifferenceStep;
    }
    fit.information.setZero();
    Parameters pull = Parameters::Zero();
    for (size_t r = 0; r < here.size(); ++r) {
      const double miss = here[r].deviations;
      const double weight = here[r].weight * PullOf(here[r]);
      fit.information += weight * slopes[r] * slopes[r].transpose();
      pull -= weight * miss * slopes[r];
    }
    const double cost_before = fit.cost;
    for (const double damping : {0.0, 0.01, 0.3, 10.0}) {
      Information damped = fit.information;
      damped.diagonal() *= 1 + damping;
      const Parameters next = fit.mean + damped.ldlt().solve(pull);
      there.clear();
      residuals(next, there);
      const double cost = CostOf(there);
      if (!(cost < fit.cost)) continue;
      fit.mean = next;
      fit.cost = cost;
      std::swap(here, there);
      break;
    }
    if (cost_before - fit.cost < kSettledCost) break;
  }
  return fit;
}

}  // namespace gnomon
