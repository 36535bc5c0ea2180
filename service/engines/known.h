#pragma once

#include <optional>
#include <string>

#include "estimation/estimate.h"

// What can be had from an estimate, parts of which may be absent.

namespace gnomon {

/// As in the API: "MEASURED".
std::string StatusName(LightStatus status);

/// All the light that reaches an object in the open.
struct Environment {
  SunAndSky light;
  SkyShape sky_shape;
  SkyAngles sun_direction;
  Rgb ground_radiance;
};

std::optional<Environment> EnvironmentOf(const Estimate& estimate);

/// Nothing unless all four parts are known.
std::optional<Pose> WholePose(const PartialPose& pose);

}  // namespace gnomon
