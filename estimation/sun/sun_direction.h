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

  /// Weighs one frame's shadows against what is believed, and returns whether there were any. `looks_daylit`
  /// tells a wrong clock from floodlights.
  bool Observe(const ShadowFit& fit, const Eigen::Matrix3f& level_from_ground, bool looks_daylit);

  /// The same for the direction that one shadow's tip gives.
  void ObserveTip(const SkyAngles& sun_in_level, bool looks_daylit);

  /// Whether neither the rig nor any shadow's tip has given a heading, and the sun is high enough to give
  /// one.
  bool NeedsAzimuth() const;
  /// Takes the azimuth at which rough casters fit best. It overturns nothing.
  void ObserveAzimuth(const ShadowFit& fit, const Eigen::Matrix3f& level_from_ground);

  /// Whether more observations would still sharpen the direction.
  bool IsUnsettled() const;
  /// Whether most observations have lately put the sun elsewhere than it is believed to be.
  bool IsDisputed() const { return surprise_share_ > 0.5F; }
  /// By the clock.
  bool IsNight() const;
  /// Whether a picture that looks daylit puts a clock that says night in doubt.
  bool MayBeDayByNight() const;

  std::optional<double> Heading() const;
  /// Nothing without place and time.
  std::optional<SkyAngles> SunInWorld() const;
  /// Nothing until the heading is known or shadows have been seen.
  std::optional<Eigen::Vector3f> SunInLevel() const;

  void AddWarnings(std::vector<Warning>& warnings) const;

 private:
  /// How a observation differs from the almanac.
  struct Offsets {
    float heading_deg;  ///< The heading that would make the two azimuths agree.
    float elevation_deg;
  };

  SkyAngles TurnedAlmanac(double hour_angle_deg) const;
  /// What shadows may do to the belief, under the sun as it is believed to stand.
  enum class Authority { kNone, kToFillIn, kToOverturn };

  Authority AuthorityOfShadows(bool looks_daylit) const;
  void Pool(const SkyAngles& sun_in_level);
  void Reconcile(const Offsets& pooled);

  std::optional<Site> site_;
  std::optional<double> given_heading_deg_;
  std::optional<UtcTime> almanac_time_;
  SkyAngles true_almanac_{0, 45};  ///< Without place and time: any direction, for offsets to refer to.
  SkyAngles almanac_{0, 45};       ///< With the clock's error undone.

  std::vector<Offsets> observations_;
  std::optional<double> learned_heading_deg_;
  bool surprised_ = false;    ///< By the latest observation.
  float surprise_share_ = 0;  ///< Of the last few.
  bool has_tips_ = false;
  int observations_since_search_ = 0;
  bool heading_contradicted_ = false;
  bool clock_confirmed_ = false;    ///< By the length of shadows. Lamps then never move the sun.
  double clock_error_deg_ = 0;      ///< In hour angle; positive if the true sun is further west.
  double elevation_error_deg_ = 0;  ///< What no clock explains.
};

}  // namespace gnomon
