#pragma once

#include "estimation/daylight/harmonics.h"
#include "service/engines/engine.h"
#include "service/engines/known.h"

namespace gnomon {

struct EngineAxes {
  const char* description;
  Eigen::Matrix3f engine_from_world;
};

EngineAxes AxesOf(Engine engine);

/// A light as engines take it.
struct ColourAndIntensity {
  explicit ColourAndIntensity(const Rgb& light);

  Rgb SrgbColour() const;

  /// Correlated, in kelvin, for a camera that is balanced for D65. Within 1700..12000, which all engines
  /// take.
  float Temperature() const;

  Rgb colour;  ///< Linear; its largest channel is 1.
  float intensity;
};

/// With exposure 1, a matte surface under it has the brightness that it would have in the video.
struct EngineLight {
  Eigen::Vector3f towards_sun;
  Eigen::Vector3f sun_rotation_deg;  ///< Of a directional light, in the engine's own Euler angles.
  ColourAndIntensity sun;
  ColourAndIntensity sky;              ///< The radiance of an even dome with the sky's irradiance.
  std::optional<Harmonics> harmonics;  ///< Of sky and ground. Absent for an engine that takes none.
};

EngineLight LightIn(Engine engine, const Environment& environment);

/// The azimuth at the left edge of an equirectangular picture that the engine takes without a turn.
double PanoramaEdgeDeg(Engine engine);

}  // namespace gnomon
