#pragma once

#include <vector>

#include "simulation/dice.h"

namespace gnomon::simulation {

/// Level ground of asphalt or paving, with verges, road markings, stains and cracks.
class Ground {
 public:
  /// Its features lie within about `extent_m` of `centre_m`, mostly along `course` (radians from x towards
  /// y).
  Ground(Dice& dice, const Eigen::Vector2f& centre_m, float extent_m, float course);

  Rgb AlbedoAt(const Eigen::Vector2f& point_m) const;
  /// The slope of its bumps.
  Eigen::Vector2f SlopeAt(const Eigen::Vector2f& point_m) const;

  const Rgb& usual_albedo() const { return usual_albedo_; }
  /// As Finish::gloss. Above 0.5 it is wet.
  float gloss() const { return gloss_; }

 private:
  struct Paving {
    Rgb albedo;
    float grain;   ///< Strength of fine noise, in the logarithm.
    float tile_m;  ///< 0 for none.
    float tile_variety;
  };
  struct Strip {
    Eigen::Vector2f across;
    float offset_m;
    float half_width_m;
    float dash_m;  ///< 0 for an unbroken strip.
    Paving paving;
  };

  static Paving RandomPaving(Dice& dice, const Rgb& albedo);

  std::uint32_t seed_;
  Eigen::Vector2f centre_m_;
  Eigen::Vector2f along_;
  Rgb usual_albedo_;
  Paving paving_;
  std::vector<Strip> strips_;  ///< The last lies on top.
  float grain_m_;
  float stain_m_;
  float stains_;
  float tyre_marks_;
  float patches_;
  float cracks_;
  float roughness_;
  float gloss_;
};

}  // namespace gnomon::simulation
