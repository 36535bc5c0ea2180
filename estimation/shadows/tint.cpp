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

bool ShadowTint::FitsClosely(const Rgb& log_ratio, float noise) const {
  return log_ratio_ ? Fits(log_ratio, 0.75F, 0.4F + noise, 0.07F + noise) : ShiftsAsShadow(log_ratio);
}

}  // namespace gnomon
