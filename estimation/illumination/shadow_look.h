#pragma once

#include "estimation/illumination/sampler.h"
#include "estimation/shadows/tint.h"

namespace gnomon {

/// How movers' shadows have lately looked, for finding the next ones and the still shade.
class ShadowLook {
 public:
  /// `ground_level` is that of the GroundMeasurement, and `blend` the share of the way to move.
  void Learn(std::span<const ShadowSample> samples, const Rgb& sky_share, const Rgb& ground_level,
             float blend);

  /// For a frame whose casters have shadows that gave no votes.
  void Miss(Seconds interval) { voteless_ += interval; }

  /// For a saved scene, whose shadows are gone.
  void Recall(const Rgb& typical_lit) { typical_lit_ = typical_lit; }

  ShadowTint Tint(const Rgb& sky_share) const;

  /// `GroundPatch::lit` of the ground that shadows have crossed, which is surely in the sun.
  const std::optional<Rgb>& typical_lit() const { return typical_lit_; }

 private:
  std::optional<Rgb> dimming_log_;  ///< How much darker a mover's shadow is than the sky's share.
  std::optional<Rgb> typical_lit_;
  Seconds voteless_{};
};

}  // namespace gnomon
