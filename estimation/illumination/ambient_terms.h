#pragma once

#include <vector>

#include "estimation/background/background.h"
#include "estimation/daylight/sky.h"
#include "estimation/geometry/surfaces.h"
#include "estimation/kernels.h"
#include "estimation/shadows/casters.h"

namespace gnomon {

/// The light on open ground, in the two terms that shadows keep apart.
struct GroundLight {
  Rgb irradiance = Rgb::Ones();          ///< Of sun and sky together.
  Rgb sky_share = Rgb::Constant(0.25F);  ///< The sky's part in that, 0..1.

  /// `sun_up` is the cosine between the sun and the ground's normal.
  SunAndSky Split(float sun_up) const {
    return {irradiance * (1 - sky_share) / std::max(sun_up, kLeastSunUp), irradiance * sky_share};
  }
};

/// What lights a point of the ground besides the sun.
struct AmbientTerms {
  SkyParts sky_visibility = SkyParts::Ones();  ///< The share of each part's irradiance that arrives.
  Rgb bounce = Rgb::Zero();                    ///< Irradiance from other surfaces, over that of open ground.
};

/// Directions over the sky, each with its share of every part's irradiance on the ground.
class SkyQuadrature {
 public:
  /// Cheap unless the sun has moved.
  void AimAt(const Eigen::Vector3f& sun_in_ground);

  const Eigen::Vector3f& sun() const { return sun_; }

  /// The share of each part that lies inside any of the cones.
  SkyParts HiddenBy(std::span<const Cone> cones);

  /// The radiance of each part along a direction, in any fixed unit.
  SkyParts Radiances(const Eigen::Vector3f& direction) const { return basis_.Radiances(direction); }

 private:
  Eigen::Vector3f sun_ = Eigen::Vector3f::Zero();
  SkyBasis basis_{Eigen::Vector3f::UnitZ()};
  std::array<std::vector<float>, 3> directions_;
  std::vector<SkyParts> shares_;
  std::vector<float> blocked_;
};

/// Casts rays from the ground into the still scene, where they read its radiance from the picture. Results
/// are shared by neighbouring cells and kept for a while, so that rays are cast only where voters are.
class StillAmbientTerms {
 public:
  StillAmbientTerms(const Grid& grid, const Surfaces& surfaces, const SkyQuadrature& dome);

  /// Begins a frame.
  void Advance(float step_s);

  /// Nothing if this frame's rays are spent.
  std::optional<AmbientTerms> At(cv::Point cell, const GroundCamera& view, const Background& background,
                                 const GroundLight& light, const Rgb& ground_radiance);

 private:
  struct Probe {
    AmbientTerms ambience;
    double expiry_s = -1;
  };

  Grid grid_;
  const Surfaces& surfaces_;
  const SkyQuadrature& dome_;
  std::vector<Probe> probes_;
  std::vector<Eigen::Vector3f> rays_;
  double now_s_ = 0;
  int probes_left_ = 0;
};

/// Works out what the casters take from a point's sky, and what they give back.
class CasterAmbientTerms {
 public:
  explicit CasterAmbientTerms(SkyQuadrature& dome) : dome_(dome) {}

  /// Begins a frame. `ground_radiance` lights the casters from below.
  void Load(const Casters& casters, const GroundCamera& view, const GroundLight& light,
            const Rgb& ground_radiance);

  struct Effect {
    AmbientTerms ambience;
    /// How far the sun's ray passes from the nearest ball; negative inside.
    float sun_clearance_m;
  };
  Effect At(const Eigen::Vector3f& point, const AmbientTerms& still);

 private:
  /// Irradiance on the side of a ball that faces a direction, over that of open ground.
  Rgb IrradianceFacing(const Eigen::Vector3f& direction) const;

  SkyQuadrature& dome_;
  std::span<const Ball> balls_;
  std::vector<Rgb> albedos_;
  std::vector<Cone> cones_;
  Rgb sky_share_ = Rgb::Zero();
  Rgb ground_albedo_ = Rgb::Zero();
};

}  // namespace gnomon
