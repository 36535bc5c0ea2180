#pragma once

#include <optional>

#include "estimation/daylight/light.h"

namespace gnomon {

/// What a shadow does to a pixel: the logarithm of shadowed over lit, in each channel. Minus its mean is
/// the shadow's log attenuation, and the rest is Madsen and Lal's shift in log-chromaticity, eqs. 6 and 7.
///
/// Their fixed gate on the shift's direction loses most real shadows, so it only serves, widened, until the
/// votes have shown the tint of this light.
class ShadowTint {
 public:
  ShadowTint() = default;
  explicit ShadowTint(const Rgb& log_ratio)
      : log_ratio_(log_ratio),
        log_attenuation_(-log_ratio.mean()),
        shift_per_attenuation_(log_ratio / log_attenuation_ + 1) {}

  const std::optional<Rgb>& log_ratio() const { return log_ratio_; }

  /// Enough for a pixel where a caster's shadow can fall, which bounce light may have coloured.
  bool FitsRoughly(const Rgb& log_ratio, float noise) const {
    return !log_ratio_ || Fits(log_ratio, 0.55F, 0.9F + 2 * noise, 0.3F + 2 * noise);
  }

  /// Enough by itself: a wet patch darkens without the shift, or not as deeply.
  bool FitsClosely(const Rgb& log_ratio, float noise) const;

 private:
  bool Fits(const Rgb& log_ratio, float least_share, float most_extra_log, float colour_tolerance) const {
    const float log_attenuation = -log_ratio.sum() * (1.0F / 3);
    return log_attenuation >= least_share * log_attenuation_ &&
           log_attenuation <= log_attenuation_ + most_extra_log &&
           (log_ratio + log_attenuation -
            shift_per_attenuation_ * std::min(log_attenuation, log_attenuation_))
                   .abs()
                   .maxCoeff() < colour_tolerance;
  }

  std::optional<Rgb> log_ratio_;
  float log_attenuation_ = 0;
  Rgb shift_per_attenuation_ = Rgb::Zero();
};

}  // namespace gnomon
