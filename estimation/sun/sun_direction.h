#pragma once

#include <vector>

#include "estimation/estimate.h"
#include "estimation/sun/shadow_fit.h"

namespace gnomon {

/// Knows where the sun stands: by place, time and heading while the shadows agree, else by the shadows.
///
/// Its "level" frame is the world's, turned so that the camera's heading is 0.
class SunDirectionEstimator {
 public:
  SunDirectionEstimator(const std::optional<Site>& site, std::optional<double> given_heading_deg);

  /// Moves on to a frame's time.
  void Advance(const Moment& moment);

  /// Takes up a heading that was learned before.
  void Recall(double heading_deg) { learned_heading_deg_ = heading_deg; }

  /// Weighs one frame's shadows against what is believed, and returns whether there were any. `sky_is_bright`
  /// tells a wrong clock from floodlights.
  bool Observe(const ShadowFit& fit, const Eigen::Matrix3f& level_from_ground, bool sky_is_bright);

  /// Whether more sightings would still sharpen the direction.
  bool IsUnsettled() const;
  bool IsNight() const;

  std::optional<double> Heading() const;
  /// Nothing without place and time.
  std::optional<SkyAngles> SunInWorld() const;
  /// Nothing until the heading is known or shadows have been seen.
  std::optional<Eigen::Vector3f> SunInLevel() const;

  void AddWarnings(std::vector<Warning>& warnings) const;

 private:
  /// How a sighting differs from the almanac.
  struct Offsets {
    float heading_deg;  ///< The heading that would make the two azimuths agree.
    float elevation_deg;
  };

  SkyAngles TurnedAlmanac(double hour_angle_deg) const;
  void Pool(const SkyAngles& sun_in_level);
  void Reconcile(const Offsets& pooled);

  std::optional<Site> site_;
  std::optional<double> given_heading_deg_;
  std::optional<UtcTime> almanac_time_;
  SkyAngles true_almanac_{0, 45};  ///< Without place and time: any direction, for offsets to refer to.
  SkyAngles almanac_{0, 45};       ///< With the clock's error undone.

  std::vector<Offsets> sightings_;
  std::optional<double> learned_heading_deg_;
  bool surprised_ = false;  ///< By the latest sighting.
  int sightings_since_search_ = 0;
  bool heading_contradicted_ = false;
  double clock_error_deg_ = 0;      ///< In hour angle; positive if the true sun is further west.
  double elevation_error_deg_ = 0;  ///< What no clock explains.
};

}  // namespace gnomon
