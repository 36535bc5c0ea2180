#include "simulation/demo/weather.h"

namespace gnomon::demo {
namespace {

// The floodlight stands out of sight, to the camera's left.
constexpr float kMastEast = -7;
constexpr float kMastNorth = 2;
constexpr float kMastHeight = 9;
constexpr float kFloodlightRadiusM = 0.1F;
constexpr float kSquareMiddleNorth = 8;

/// Kasten and Young's formula: the path through the air, relative to that from the zenith.
double AirMass(double elevation_deg) {
  return 1 / (std::sin(Radians(elevation_deg)) + 0.50572 * std::pow(elevation_deg + 6.07995, -1.6364));
}

}  // namespace

SunAndSky ClearDay(double sun_elevation_deg) {
  const Rgb optical_depth(0.14F, 0.19F, 0.29F);
  const Rgb sky_under_zenith_sun(0.075F, 0.115F, 0.18F);
  constexpr double kTwilightDegPerFold = 1.2;
  constexpr double kNightShare = 1e-5;

  const double above = std::max(sun_elevation_deg, 0.0);
  const double risen = std::clamp(0.5 + sun_elevation_deg / (2 * kSunAngularRadiusDeg), 0.0, 1.0);
  const double twilight = std::exp(std::min(sun_elevation_deg, 0.0) / kTwilightDegPerFold);
  const double sky_share = std::pow(std::sin(Radians(above)) + 0.01, 0.6) * twilight + kNightShare;
  return {.sun = (-optical_depth * static_cast<float>(AirMass(above))).exp() * static_cast<float>(risen),
          .sky = sky_under_zenith_sun * static_cast<float>(sky_share)};
}

SkyShape ClearSkyShape() { return {.aureole = {0.36F, 0.3F, 0.24F}, .horizon = {0.45F, 0.42F, 0.36F}}; }

Beam Weather::BeamTo(size_t lamp, const Vec3& point) const {
  if (lamp == kSun) return {{point, sun_in_world}, kNever, static_cast<float>(Radians(kSunAngularRadiusDeg))};
  const Vec3 offset = Vec3(kMastEast, kMastNorth, kMastHeight) - point;
  const float distance = offset.norm();
  return {{point, offset / distance}, distance, kFloodlightRadiusM / distance};
}

Rgb Weather::Irradiance(size_t lamp, const Beam& beam, const Vec3& normal) const {
  const float cosine = std::max(normal.dot(beam.ray.direction), 0.0F);
  if (lamp == kSun) return daylight.sun * cosine;
  const float to_middle = Vec3(kMastEast, kMastNorth - kSquareMiddleNorth, kMastHeight).norm();
  const float nearness = to_middle / beam.length;
  return floodlight * (nearness * nearness * cosine * to_middle / kMastHeight);
}

Rgb Weather::PavingAlbedo(const Rgb& dry, float wetting_order) const {
  constexpr float kWetFactor = 0.55F;
  constexpr float kWhitest = 0.92F;
  return (dry * ground_factor * (wetting_order < wet_level ? kWetFactor : 1)).min(kWhitest);
}

bool Weather::operator==(const Weather& other) const {
  const auto same = [](const Rgb& a, const Rgb& b) { return (a == b).all(); };
  return sun_in_world == other.sun_in_world && same(daylight.sun, other.daylight.sun) &&
         same(daylight.sky, other.daylight.sky) && sky_shape.Shares() == other.sky_shape.Shares() &&
         same(floodlight, other.floodlight) && ground_factor == other.ground_factor &&
         wet_level == other.wet_level;
}

}  // namespace gnomon::demo
