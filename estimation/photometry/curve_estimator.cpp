#include "estimation/photometry/curve_estimator.h"

#include <Eigen/Core>

namespace gnomon {
namespace {

Eigen::ArrayXf LogLinearUnderEachShape(const Response& nominal, float level) {
  const ShapedLevel shaped(nominal, level);
  Eigen::ArrayXf logarithms(CurveShapes().size());
  std::ranges::transform(CurveShapes(), logarithms.begin(),
                         [&](const CurveShape& shape) { return shaped.LogLinear(shape); });
  return logarithms;
}

Eigen::Map<Eigen::ArrayXf> AsArray(std::vector<float>& values) { return {values.data(), std::ssize(values)}; }

}  // namespace

CurveEstimator::CurveEstimator(const Rig& rig)
    : nominal_(rig.response),
      sky_costs_(CurveShapes().size()),
      noise_costs_(CurveShapes().size()),
      chosen_(static_cast<size_t>(std::ranges::find(CurveShapes(), CurveShape()) - CurveShapes().begin())) {
  for (const CurveShape& shape : CurveShapes())
    prior_costs_.push_back(PriorCost(shape, nominal_, rig.response_origin));
}

void CurveEstimator::ObserveClearSky(const ShadeLevels& levels, float sun_up, Seconds interval) {
  const Eigen::ArrayXf share_log = LogLinearUnderEachShape(nominal_, levels.shaded) -
                                   LogLinearUnderEachShape(nominal_, levels.sunlit) +
                                   std::log(1 - levels.veil_share);
  const Eigen::ArrayXf shortfall =
      (std::log(kCurve.least_sky_share / sun_up) - share_log).max(0) / kCurve.least_share_deviation_log;
  // All of a day's skies are seen through the same air, so their costs are averaged and not summed.
  sky_watched_ += interval;
  AsArray(sky_costs_) += BlendFactor(interval, std::min(sky_watched_ / 2, kCurve.sky_memory)) *
                         (shortfall.square() / 2 - AsArray(sky_costs_));
}

bool CurveEstimator::Revise(float sunlit_level) {
  std::vector<float> costs = prior_costs_;
  if (noise_.IsWhite()) {
    if (noise_.pairs() > kNoise.refit_growth * fitted_pairs_) {
      noise_.FitCurves(nominal_, noise_costs_);
      fitted_pairs_ = noise_.pairs();
    }
    AsArray(costs) += AsArray(noise_costs_);
  }
  AsArray(costs) += AsArray(sky_costs_);
  const auto best = static_cast<size_t>(std::ranges::min_element(costs) - costs.begin());
  const bool changes = costs[best] < costs[chosen_] - kCurve.hysteresis_cost;
  if (changes) chosen_ = best;

  const Eigen::ArrayXf weights = (costs[best] - AsArray(costs)).exp();
  const auto deviation_of = [&](const Eigen::ArrayXf& values) {
    const float chosen = values[static_cast<Eigen::Index>(chosen_)];
    return std::sqrt((weights * (values - chosen).square()).sum() / weights.sum());
  };
  const Eigen::ArrayXf sunlit_log = LogLinearUnderEachShape(nominal_, sunlit_level);
  const float shaded_level =
      255 * nominal_.Encode(kFilter.usual_sky_share * nominal_.Decode(sunlit_level / 255));
  shadow_deviation_ = deviation_of(LogLinearUnderEachShape(nominal_, shaded_level) - sunlit_log) /
                      -std::log(kFilter.usual_sky_share);
  sunlit_deviation_log_ = deviation_of(sunlit_log);
  return changes;
}

}  // namespace gnomon
