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
  explicit ShadowTint(const Rgb& log_ratio) : log_ratio_(log_ratio) {}

  const std::optional<Rgb>& log_ratio() const { return log_ratio_; }

  /// Enough for a pixel where a caster's shadow can fall, which bounce light may have coloured.
  bool FitsRoughly(const Rgb& log_ratio, float noise) const;

  /// Enough by itself: a wet patch darkens without the shift, or not as deeply.
  bool FitsClosely(const Rgb& log_ratio, float noise) const;

 private:
  bool Fits(const Rgb& log_ratio, float least_depth, float most_extra_depth, float colour_tolerance) const;

  std::optional<Rgb> log_ratio_;
};

}  // namespace gnomon
