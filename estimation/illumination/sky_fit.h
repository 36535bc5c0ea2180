#pragma once

#include <optional>

#include "estimation/illumination/sampler.h"

namespace gnomon {

/// The sky that the camera sees.
struct SkyObservation {
  Rgb radiance;    ///< Its mean.
  SkyParts parts;  ///< The mean radiance of each part there, for an irradiance of 1.
};

/// Nothing if too little of the still scene is sky.
std::optional<SkyObservation> ObserveSky(const Difference& difference, const Surfaces& surfaces,
                                         const GroundCamera& view, const SkyQuadrature& dome);

/// A sample, and the tracker's sky share when it was taken.
struct Ballot {
  ShadowSample sample;
  Rgb tracked_share;
  double cast_s;
};

/// Estimates the sky's shape. A caster hides more of the glow around the sun from some parts of its shadow
/// than from others, so the right shape is the one under which all parts vote alike. The sky in view adds its
/// say.
class SkyFit {
 public:
  SkyFit();

  /// One step of a robust Gauss-Newton fit. `correction` is the votes' present peak.
  void Improve(std::span<const Ballot> ballots, const Rgb& correction, const GroundLight& light,
               const std::optional<SkyObservation>& glimpse);

  const SkyShape& shape() const { return shape_; }
  void Recall(const SkyShape& shape);

 private:
  Eigen::Vector3f glows_;  ///< The green shares of aureole, horizon and corona.
  SkyShape shape_;
};

}  // namespace gnomon
