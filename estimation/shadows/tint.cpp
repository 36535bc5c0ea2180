#include "estimation/shadows/tint.h"

namespace gnomon {
namespace {

/// Towards blue or away from red: 70° to 170° in the plane of log R/G and log B/G.
bool ShiftsAsShadow(const Rgb& log_ratio) {
  constexpr float kLeastShift = 0.08F;
  const Eigen::Vector2f shift(log_ratio[0] - log_ratio[1], log_ratio[2] - log_ratio[1]);
  const Eigen::Vector2f middle(-0.5F, std::sqrt(3.0F) / 2);
  const float length = shift.norm();
  return length > kLeastShift && shift.dot(middle) > length * static_cast<float>(std::cos(Radians(50)));
}

}  // namespace

bool ShadowTint::Fits(const Rgb& log_ratio, float least_depth, float most_extra_depth,
                      float colour_tolerance) const {
  const float expected_depth = -log_ratio_.value().mean();
  const float depth = -log_ratio.mean();
  if (depth < least_depth * expected_depth || depth > expected_depth + most_extra_depth) return false;
  const Rgb expected_shift = (*log_ratio_ + expected_depth) * std::min(1.0F, depth / expected_depth);
  return (log_ratio + depth - expected_shift).abs().maxCoeff() < colour_tolerance;
}

bool ShadowTint::FitsRoughly(const Rgb& log_ratio, float noise) const {
  return !log_ratio_ || Fits(log_ratio, 0.55F, 0.9F + 2 * noise, 0.3F + 2 * noise);
}

bool ShadowTint::FitsClosely(const Rgb& log_ratio, float noise) const {
  return log_ratio_ ? Fits(log_ratio, 0.75F, 0.4F + noise, 0.07F + noise) : ShiftsAsShadow(log_ratio);
}

}  // namespace gnomon
