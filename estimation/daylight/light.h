#pragma once

#include <Eigen/Core>
#include <cmath>
#include <numbers>

namespace gnomon {

/// Linear red, green and blue. Light is in the camera units of its own frame: 1 is a full-scale pixel, and a
/// matte surface of albedo a under irradiance E shows as a * E / pi.
using Rgb = Eigen::Array3f;

inline constexpr float kPi = std::numbers::pi_v<float>;
inline constexpr double kSunAngularRadiusDeg = 0.265;

/// Below this sine of its elevation, the sun's irradiance cannot be told from what it adds to the ground.
inline constexpr float kLeastSunUp = 0.03F;

constexpr double Radians(double degrees) { return degrees * std::numbers::pi / 180; }
constexpr double Degrees(double radians) { return radians * 180 / std::numbers::pi; }

/// The two lights of a day.
struct SunAndSky {
  Rgb sun = Rgb::Zero();  ///< Irradiance on a surface that faces the sun.
  Rgb sky = Rgb::Zero();  ///< Irradiance on a level surface under the whole, unobstructed dome.

  /// Irradiance on open, level ground; `sun_up` is the sine of the sun's elevation.
  Rgb OnLevelGround(float sun_up) const { return sun * std::max(sun_up, 0.0F) + sky; }
};

/// Radiance of the sun's disc, from the irradiance that it gives.
inline Rgb SunRadiance(const Rgb& irradiance) {
  return irradiance /
         static_cast<float>(2 * std::numbers::pi * (1 - std::cos(Radians(kSunAngularRadiusDeg))));
}

}  // namespace gnomon
