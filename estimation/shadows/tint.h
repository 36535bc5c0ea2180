#pragma once

#include <optional>

#include "estimation/daylight/light.h"

namespace gnomon {

/// What a shadow does to a pixel: the logarithm of shadowed over lit, in each channel. Its mean is the
/// shadow's depth, and the rest is Madsen and Lal's shift in log-chromaticity.
///
/// Their fixed gate on the shift's direction loses most real shadows, so it only serves, widened, until the
/// votes have shown the tint of this light.
class ShadowTint {
 public:
  ShadowTint() = default;
  explicit ShadowTint(const Rgb& log_ratio)
      : log_ratio_(log_ratio), depth_(-log_ratio.mean()), shift_per_depth_(log_ratio / depth_ + 1) {}

  const std::optional<Rgb>& log_ratio() const { return log_ratio_; }

  /// Enough for a pixel where a caster's shadow can fall, which bounce light may have coloured.
  bool FitsRoughly(const Rgb& log_ratio, float noise) const {
    return !log_ratio_ || Fits(log_ratio, 0.55F, 0.9F + 2 * noise, 0.3F + 2 * noise);
  }

  /// Enough by itself: a wet patch darkens without the shift, or not as deeply.
  bool FitsClosely(const Rgb& log_ratio, float noise) const;

 private:
  bool Fits(const Rgb& log_ratio, float least_depth, float most_extra_depth, float colour_tolerance) const {
    const float depth = -log_ratio.sum() * (1.0F / 3);
    return depth >= least_depth * depth_ && depth <= depth_ + most_extra_depth &&
           (log_ratio + depth - shift_per_depth_ * std::min(depth, depth_)).abs().maxCoeff() <
               colour_tolerance;
  }

  std::optional<Rgb> log_ratio_;
  float depth_ = 0;
  Rgb shift_per_depth_ = Rgb::Zero();
};

}  // namespace gnomon
