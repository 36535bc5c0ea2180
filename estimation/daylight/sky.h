#pragma once

#include "estimation/daylight/light.h"

namespace gnomon {

/// How the sky's light is spread over the dome: in each channel, the shares of its level irradiance that
/// come from three glows. The rest is uniform, so the default is a uniform sky.
struct SkyShape {
  Rgb aureole = Rgb::Zero();  ///< Radiance proportional to exp(-3 * angle from the sun in radians).
  Rgb horizon = Rgb::Zero();  ///< Radiance proportional to 1 - exp(-0.32 / sine of the elevation).
  Rgb corona = Rgb::Zero();   ///< Radiance proportional to exp(-12 * angle from the sun in radians).

  /// Rows red, green and blue; columns as in SkyParts.
  Eigen::Matrix<float, 3, 4> Shares() const;
};

/// One number for each part of a sky: uniform, aureole, horizon, corona.
using SkyParts = Eigen::Vector4f;

/// The parts of a sky, each scaled to a level irradiance of 1.
class SkyBasis {
 public:
  explicit SkyBasis(const Eigen::Vector3f& sun_in_world);

  /// Their radiances along a unit direction; zero below the horizon.
  SkyParts Radiances(const Eigen::Vector3f& direction_in_world) const;

 private:
  Eigen::Vector3f sun_in_world_;
  SkyParts scales_ = SkyParts::Ones();
};

/// A sky without its sun. Making one integrates over the dome, some 20 µs: keep it for many directions.
class Sky {
 public:
  Sky(const Rgb& irradiance, const SkyShape& shape, const Eigen::Vector3f& sun_in_world);

  /// Radiance along a unit direction; zero below the horizon.
  Rgb Radiance(const Eigen::Vector3f& direction_in_world) const;

 private:
  SkyBasis basis_;
  Eigen::Matrix<float, 3, 4> rgb_from_parts_;
};

/// A direction and the solid angle that it stands for.
struct DomeSample {
  Eigen::Vector3f direction;
  float solid_angle;
};

/// The `index`th of `count` samples of the whole sphere that crowd about the sun, where the sky is brightest.
DomeSample SampleAboutSun(const Eigen::Vector3f& sun, int index, int count);

/// The `index`th of `count` directions about +z that are spread evenly by the cosine to it, so that the mean
/// radiance along them is the irradiance over pi.
Eigen::Vector3f CosineWeightedDirection(int index, int count);

}  // namespace gnomon
