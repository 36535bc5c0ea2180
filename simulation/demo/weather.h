#pragma once

#include <array>

#include "estimation/daylight/sky.h"
#include "simulation/demo/shapes.h"

namespace gnomon::demo {

/// The sun and the sky of a clear day, through twilight to night. The sun above the atmosphere gives 1.
SunAndSky ClearDay(double sun_elevation_deg);
SkyShape ClearSkyShape();

/// The lights that cast sharp shadows.
enum LampIndex : size_t { kSun, kFloodlight, kLampCount };

/// All that the light on the still scene depends on.
struct Weather {
  Vec3 sun_in_world = Vec3::UnitZ();
  SunAndSky daylight;
  SkyShape sky_shape;
  Rgb floodlight = Rgb::Zero();  ///< Irradiance that it gives to the ground in the middle of the square.
  float ground_factor = 1;       ///< On the albedo of all paving.
  float wet_level = 0;           ///< Paving whose WettingOrder is lower is wet.

  bool Shines(size_t lamp) const { return (lamp == kSun ? daylight.sun : floodlight).maxCoeff() > 0; }
  Beam BeamTo(size_t lamp, const Vec3& point) const;
  /// On a surface at the beam's origin, if nothing is in the way.
  Rgb Irradiance(size_t lamp, const Beam& beam, const Vec3& normal) const;

  Rgb PavingAlbedo(const Rgb& dry, float wetting_order) const;

  bool operator==(const Weather& other) const;
};

}  // namespace gnomon::demo
