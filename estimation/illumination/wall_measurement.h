#pragma once

#include "estimation/illumination/ambient_terms.h"

namespace gnomon {

/// Tells a change of the whole ground's albedo, by rain or snow, from a change of the light. To the ground
/// alone they look the same, but sunlit walls keep their albedo.
class WallMeasurement {
 public:
  explicit WallMeasurement(const Grid& grid);

  /// `light` is the tracker's, and `step_s` on the calendar. Call it only under a clear sun, well up.
  void Observe(const Background& background, const Surfaces& surfaces, const SunAndSky& light,
               const Eigen::Vector3f& sun_in_ground, const Rgb& ground_radiance, float step_s);

  void Forget();
  /// Keeps what the walls are like, and waits for them to testify again.
  void Adjourn() { correction_.setOnes(); }

  /// True light over the tracker's: 1 until the ground has changed beyond doubt.
  const Rgb& correction() const { return correction_; }
  bool GroundIsAsLearned() const { return (correction_ == 1).all(); }

 private:
  struct Wall {
    cv::Point cell;
    Rgb reflectance = Rgb::Zero();  ///< Albedo / pi in the tracker's unit; zero until learned.
    bool agreed = false;            ///< With the others, last time. One that falls into shade drops out.
  };
  struct Testimony {
    Wall* wall;
    Rgb radiance;
    Rgb from_above;
    Rgb from_ground;

    Rgb Factor() const { return (radiance / wall->reflectance - from_ground) / from_above; }
  };

  Grid grid_;
  std::vector<Wall> walls_;
  std::vector<Testimony> testimonies_;
  std::vector<float> values_;
  Rgb correction_ = Rgb::Ones();
  Rgb last_factor_ = Rgb::Ones();
  int steady_observations_ = 0;
};

}  // namespace gnomon
