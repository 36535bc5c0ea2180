#include "estimation/illumination/scale_prior.h"

#include "estimation/numbers.h"

namespace gnomon {
namespace {

/// Above this, daylight's colour hardly changes.
constexpr float kHighSunDeg = 40;
constexpr float kQuickRenewalS = 180;
/// In clear, high sun: so some days, which a wet afternoon does not disturb.
constexpr float kSlowRenewalS = 12 * 3600;
constexpr float kSlowRenewalBandDeg = 6;
/// Faster than noon sinks towards winter, so that some sun of each clear day counts as high.
constexpr float kForgettingDegPerS = 4.0F / (24 * 3600);
constexpr float kPatchTimeConstantS = 1;

}  // namespace

void ScalePrior::Set(const Rgb& factor, float sun_deg) {
  factor_ = factor;
  sun_deg_ = std::min(sun_deg, kHighSunDeg);
}

bool ScalePrior::IsOutdatedBy(float sun_deg) const {
  return std::min(sun_deg, kHighSunDeg) > sun_deg_ + 1.5F;
}

void ScalePrior::Renew(const Rgb& factor, float sun_deg, float step_s) {
  if (sun_deg < sun_deg_ - kSlowRenewalBandDeg) {
    sun_deg_ -= kForgettingDegPerS * step_s;
    return;
  }
  const float blend = BlendFactor(step_s, IsOutdatedBy(sun_deg) ? kQuickRenewalS : kSlowRenewalS);
  factor_ *= (factor / factor_).pow(blend);
  sun_deg_ += blend * std::max(0.0F, std::min(sun_deg, kHighSunDeg) - sun_deg_);
}

void ScalePrior::Measure(const Rgb& factor, float step_s) {
  factor_ *= (factor / factor_).pow(BlendFactor(step_s, kPatchTimeConstantS));
  sun_deg_ = kHighSunDeg;
}

}  // namespace gnomon
