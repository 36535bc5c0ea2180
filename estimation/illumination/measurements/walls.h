#pragma once

#include "estimation/illumination/ambient_terms.h"
#include "estimation/illumination/illumination_filter.h"

namespace gnomon {

/// Tells a change of the whole ground's albedo, by rain or snow, from a change of the light. To the ground
/// alone they look the same, but sunlit walls keep their albedo.
class WallMeasurement {
 public:
  explicit WallMeasurement(const Grid& grid);

  /// The ground's albedo gain, if enough known walls are in the sun. `stated` is the light if the ground has
  /// its stated albedo. Call it only under a clear sun, well up.
  std::optional<Measurement> Read(const Background& background, const Surfaces& surfaces,
                                  const SunAndSky& stated, const Eigen::Vector3f& sun_in_ground,
                                  const Rgb& ground_radiance, Seconds interval);

 private:
  struct Wall {
    cv::Point cell;
    Rgb reflectance = Rgb::Zero();  ///< Albedo / pi; zero until learned.
    bool agreed = false;            ///< With the others, last time. One that falls into shade drops out.
  };
  struct Reading {
    Wall* wall;
    Rgb radiance;
    Rgb from_above;
    Rgb from_ground;

    /// The true light over the stated one.
    Rgb Factor() const { return (radiance / wall->reflectance - from_ground) / from_above; }
  };

  void Forget();
  static std::optional<Rgb> MedianFactor(std::span<const Reading> readings);

  Grid grid_;
  std::vector<Wall> walls_;
  Eigen::Vector3f sun_ = Eigen::Vector3f::Zero();  ///< At the last reading.
  float gain_log_ = 0;                             ///< As last measured.
};

}  // namespace gnomon
