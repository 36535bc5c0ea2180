#pragma once

#include "simulation/random/perez_sky.h"

namespace gnomon::simulation {

/// The strengths of a Rendering's lights, such that open, level ground gets a neutral irradiance of 1.
/// `sun_up` is the sine of the sun's elevation.
PerLight RandomSunshine(Dice& dice, float sun_up);
PerLight RandomOvercast(Dice& dice);

inline SunAndSky SunAndSkyOf(const PerLight& lights) {
  return {lights.col(kSunLight), lights.col(kGlowLight) + lights.col(kDomeLight)};
}

}  // namespace gnomon::simulation
