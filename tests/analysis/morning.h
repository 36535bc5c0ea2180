#pragma once

#include "service/engines/known.h"

namespace gnomon::analysis {

inline Environment MorningLight() {
  return {.light = {.sun = {5, 4, 3}, .sky = {0.25F, 0.45F, 0.6F}},
          .sky_shape = {.aureole = Rgb::Constant(0.3F),
                        .horizon = Rgb::Constant(0.4F),
                        .corona = Rgb::Constant(0.1F)},
          .sun_direction = {111, 40},
          .ground_radiance = {0.3F, 0.28F, 0.25F}};
}

inline Estimate MorningEstimate() {
  const Environment morning = MorningLight();
  Estimate estimate;
  estimate.status = LightStatus::kMeasured;
  estimate.sun_direction = morning.sun_direction;
  estimate.light = morning.light;
  estimate.sky_shape = morning.sky_shape;
  estimate.ground_radiance = morning.ground_radiance;
  estimate.pose = {8, -11, 2, 2.8};
  return estimate;
}

}  // namespace gnomon::analysis
