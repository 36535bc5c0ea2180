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

  /// `sun_up` is the cosine between the sun and the ground's normal. This is Madsen and Lal's eq. 11.
  SunAndSky Split(float sun_up) const {
    return {irradiance * (1 - sky_share) / std::max(sun_up, kLeastSunUp), irradiance * sky_share};
  }

  /// Taking `irradiance` as the ground's radiance: the light that gives the same levels in sun and shade
  /// under another camera.
  GroundLight Reread(const ResponseTable& from, const ResponseTable& to) const {
    const Rgb sunlit = to.Radiance(from.Levels(irradiance)).max(1e-5F);
    return {sunlit, (to.Radiance(from.Levels(irradiance * sky_share)) / sunlit).max(1e-3F).min(1)};
  }
};

/// What lights a point of the ground besides the sun.
struct AmbientTerms {
  SkyParts sky_visibility = SkyParts::Ones();  ///< The share of each part's irradiance that arrives.
  Rgb bounce = Rgb::Zero();                    ///< Irradiance from other surfaces, over that of open ground.
  Rgb bounce_per_share =
      Rgb::Zero();  ///< How that changes with the sky's share: shaded walls gain, sunlit lose.
};

/// Directions over the sky, each with its share of every part's irradiance on the ground.
class SkyQuadrature {
 public:
  /// Cheap unless the sun has moved.
  void AimAt(const Eigen::Vector3f& sun_in_ground);

  const Eigen::Vector3f& sun() const { return sun_; }

  /// The share of each part that lies inside any of the cones.
  SkyParts HiddenBy(std::span<const Cone> cones) const;

  /// The radiance of each part along a direction, in any fixed unit.
  SkyParts Radiances(const Eigen::Vector3f& direction) const { return basis_.Radiances(direction); }

 private:
  Eigen::Vector3f sun_ = Eigen::Vector3f::Zero();
  SkyBasis basis_{Eigen::Vector3f::UnitZ()};
  std::array<std::vector<float>, 3> directions_;
  std::vector<SkyParts> shares_;
};

/// What a ray from the ground can meet, and the light on it.
struct Surroundings {
  const GroundCamera& view;
  const Surfaces& surfaces;
  const Background& background;
  const SkyQuadrature& sky;
  GroundLight light;
  Rgb ground_radiance;
};

/// Casts rays from the ground into the still scene, where they read its radiance from the picture. Results
/// are shared by neighbouring cells and kept for a while, so that rays are cast only where voters are.
class StillAmbientTerms {
 public:
  explicit StillAmbientTerms(const Grid& grid);

  /// Begins a frame of a scene of this age, with rays for the `interval` since the last.
  void Advance(Seconds age, Seconds interval);

  /// Nothing if this frame's rays are spent.
  std::optional<AmbientTerms> At(cv::Point cell, const Surroundings& around);

  /// Casts rays from this very cell, whatever they cost.
  AmbientTerms Trace(cv::Point cell, const Surroundings& around) const;

 private:
  struct Probe {
    AmbientTerms ambient;
    Seconds expiry{-1};
  };

  Grid grid_;
  std::vector<Probe> probes_;
  std::vector<Eigen::Vector3f> rays_;
  Seconds age_{};
  int probes_left_ = 0;
};

/// Works out what the casters take from a point's sky, and what they give back.
class CasterAmbientTerms {
 public:
  /// For one frame. The ground's radiance lights the casters from below.
  CasterAmbientTerms(const Casters& casters, const Surroundings& around);

  struct Effect {
    AmbientTerms ambient;
    /// How far the sun's ray passes from the nearest ball; negative inside.
    float sun_clearance_m;
  };
  Effect At(const Eigen::Vector3f& point, const AmbientTerms& still);

 private:
  /// Irradiance on the side of a ball that faces a direction, over that of open ground.
  Rgb IrradianceFacing(const Eigen::Vector3f& direction) const;

  const SkyQuadrature& sky_;
  std::span<const Ball> balls_;
  std::vector<Rgb> albedos_;
  std::vector<Cone> cones_;
  Rgb sky_share_ = Rgb::Zero();
  Rgb ground_albedo_ = Rgb::Zero();
};

}  // namespace gnomon
