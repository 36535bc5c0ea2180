#pragma once

#include "estimation/illumination/votes.h"

namespace gnomon {

/// The sky of these green shares of aureole, horizon and corona, under a light of this colour.
SkyShape ShapeOf(const Eigen::Array3f& glows, const Rgb& sky_share);

/// The mean green radiance of the sky in view, and that of each part of a sky there for an irradiance of 1.
struct SkyBrightness {
  float radiance;
  SkyParts parts;
};

/// A caster hides more of the glow around the sun from some parts of its shadow than from others, so the
/// right shape is the one under which all parts vote alike. The sky in view and a usual clear sky weigh in
/// too. This is one step of a robust Gauss-Newton fit from `glows`; `light` has the votes' peak as its share.
Measurement MeasureSkyShape(const Eigen::Array3f& glows, std::span<const Ballot> ballots,
                            const LightHistory& now, const GroundLight& light,
                            const std::optional<SkyBrightness>& sky);

}  // namespace gnomon
