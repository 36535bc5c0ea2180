#include "simulation/random/weather.h"

namespace gnomon::simulation {

PerLight RandomSunshine(Dice& dice, float sun_up) {
  // The sky's share runs from that of mountain air to that of haze, and grows as the sun sinks.
  const float sky_over_sun = dice.LogUniform(0.035F, 0.7F) / std::sqrt(sun_up);
  const float blueness = dice.Uniform(0.05F, 0.6F);
  const float glow = dice.Uniform(0.1F, 0.45F);
  const Rgb blue = Rgb(-blueness, 0, 1.15F * blueness).exp();
  PerLight lights = PerLight::Zero();
  lights.col(kSunLight) = 1 / sun_up;
  lights.col(kGlowLight) = sky_over_sun * glow * blue.pow(0.3F);
  lights.col(kDomeLight) = sky_over_sun * (1 - glow) * blue;
  return lights.colwise() / SunAndSkyOf(lights).OnLevelGround(sun_up);
}

PerLight RandomOvercast(Dice& dice) {
  // Thin cloud is brighter around the sun, and gives faint, soft shadows.
  const float glow = dice.Chance(0.45F) ? 0 : dice.Uniform(0, 0.4F);
  PerLight lights = PerLight::Zero();
  lights.col(kGlowLight) = glow;
  lights.col(kDomeLight) = 1 - glow;
  return lights;
}

}  // namespace gnomon::simulation
