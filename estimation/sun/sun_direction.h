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
  explicit SunDirectionEstimator(const Rig& rig);

  /// Moves on to a frame's time.
  void Advance(const Moment& moment);

  /// Takes up a heading that was learned before; without place and time, where the sun then stood.
  void Recall(double heading_deg, const SkyAngles& sun_in_world);

  /// Follows a turn of the camera, clockwise.
  void Turn(double turn_deg);

  /// Weighs one frame's shadows against what is believed, and returns whether there were any. `looks_daylit`
  /// tells a wrong clock from floodlights.
  bool Observe(const ShadowFit& fit, const Eigen::Matrix3f& level_from_ground, bool looks_daylit);

  /// The same for a direction that many shadows agree on. Returns whether it has settled the sun's direction.
  bool Check(const SkyAngles& sun_in_level, const SkyAngles& deviation, bool looks_daylit);

  /// Takes a direction as far as neither the clock nor the rig gives one.
  void FillIn(const SkyAngles& sun_in_level, const SkyAngles& deviation);

  /// Whether more observations would still sharpen the direction.
  bool IsUnsettled() const;
  /// Whether most observations have lately put the sun elsewhere than it is believed to be.
  bool IsDisputed() const { return surprise_share_ > 0.5F; }
  /// By the clock.
  bool IsNight() const;
  /// Whether a picture that looks daylit puts a clock that says night in doubt.
  bool MayBeDayByNight() const;

  std::optional<double> Heading() const;
  /// Without one, north is the way the camera first looked.
  double LikeliestHeading() const { return Heading().value_or(turned_deg_); }
  /// Nothing without place and time, or a stated sun.
  std::optional<SkyAngles> SunInWorld() const;
  /// The same by the clock alone, whatever the shadows say.
  std::optional<SkyAngles> AlmanacSun() const;
  /// Its elevation, if it is high enough for shadows to go by.
  std::optional<double> TrustedElevationDeg() const;
  /// In the world, however little is known.
  SkyAngles LikeliestSun() const;
  /// Standard deviations of that, with the azimuth against the camera's heading.
  SkyAngles Deviation() const;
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
  /// The shadows contradict what they miss by more than `tolerance_deg`.
  void Reconcile(const Offsets& pooled, double tolerance_deg);

  std::optional<Site> site_;
  std::optional<double> given_heading_deg_;
  bool has_almanac_ = false;  ///< A stated sun counts as one.
  std::optional<UtcTime> almanac_time_;
  SkyAngles true_almanac_{0, 45};  ///< Without place and time: any direction, for offsets to refer to.
  SkyAngles almanac_{0, 45};       ///< With the clock's error undone.

  std::vector<Offsets> observations_;
  std::optional<double> learned_heading_deg_;
  double turned_deg_ = 0;
  bool surprised_ = false;        ///< By the latest observation.
  float surprise_share_ = 0;      ///< Of the last few.
  SkyAngles observed_deviation_;  ///< Of what the observations say together.
  std::chrono::nanoseconds now_{};
  std::chrono::nanoseconds observed_at_{};
  int observations_since_search_ = 0;
  bool heading_contradicted_ = false;
  bool clock_confirmed_ = false;    ///< By the length of shadows. Lamps then never move the sun.
  double clock_error_deg_ = 0;      ///< In hour angle; positive if the true sun is further west.
  double elevation_error_deg_ = 0;  ///< What no clock explains.
};

}  // namespace gnomon
