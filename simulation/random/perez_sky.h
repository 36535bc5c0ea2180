#pragma once

#include <array>
#include <vector>

#include "simulation/dice.h"

namespace gnomon::simulation {

/// What each of four lights gives, a column each, in rows of red, green and blue. A picture is rendered once
/// in this form, and can then be lit by any weather.
using PerLight = Eigen::Array<float, 3, 4>;

enum LightColumn {
  kSunLight,   ///< For an irradiance of 1 on a surface that faces the sun.
  kGlowLight,  ///< The sky around the sun, for an irradiance of 1 on level ground.
  kDomeLight,  ///< The rest of the sky, likewise.
  kLampLight,  ///< Vehicles' lamps.
};

/// A sky with the gradation of Perez's all-weather model, clouds, and a glow that falls as a power of the
/// angle from the sun. It is on purpose not the estimator's SkyShape.
class PerezSky {
 public:
  /// Rays are cast in a pattern that repeats every 4 by 4 samples, over which their results are averaged.
  static constexpr size_t kPatterns = 16;
  static constexpr size_t kRaysPerPattern = 8;

  /// A direction, and its shares of the glow's and the dome's irradiance on level ground.
  struct Ray {
    Eigen::Vector3f direction;
    float glow;
    float dome;
  };

  PerezSky(Dice& dice, const Eigen::Vector3f& sun);

  const Eigen::Vector3f& sun() const { return sun_; }
  /// A point of the sun's disc.
  const Eigen::Vector3f& SunRay(size_t pattern) const { return sun_rays_[pattern]; }
  /// The shares of one pattern sum to 1 on average.
  const std::array<Ray, kRaysPerPattern>& Rays(size_t pattern) const { return rays_[pattern]; }

  /// Along a unit direction above the horizon, without the sun.
  PerLight Radiance(const Eigen::Vector3f& direction) const;

 private:
  Eigen::Array2f GlowAndDome(const Eigen::Vector3f& direction) const;

  Eigen::Vector3f sun_;
  float gradation_;
  float gradation_depth_;
  float glow_core_;
  float glow_power_;
  float clouds_;
  std::uint32_t seed_;
  Eigen::Array2f scales_ = Eigen::Array2f::Ones();
  std::array<Eigen::Vector3f, kPatterns> sun_rays_;
  std::array<std::array<Ray, kRaysPerPattern>, kPatterns> rays_;
};

}  // namespace gnomon::simulation
