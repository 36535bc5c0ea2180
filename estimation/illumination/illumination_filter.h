#pragma once

#include "estimation/illumination/scale.h"
#include "estimation/illumination/tracker.h"
#include "estimation/illumination/votes.h"
#include "estimation/shadows/tint.h"

namespace gnomon {

/// Turns shadows and the still scene into the light on the ground.
class IlluminationFilter {
 public:
  IlluminationFilter(const Rig& rig, const Grid& grid, const Surfaces& surfaces);

  /// Follows the light into a new frame, before its shadows are judged. `gain` is linear.
  void Track(const Difference& difference, const cv::Mat1b& mover_distance, const Rgb& gain,
             const TimeStep& step);

  /// Learns from the frame's shadows, or from their absence.
  void Measure(const Difference& difference, const LightScene& scene, const TimeStep& step);

  /// Takes up a saved light, which lit the still scene's picture.
  void Recall(const Difference& difference, const LightScene& scene, const GroundLight& light,
              const SkyShape& shape);

  bool HasLight() const { return has_light_; }
  /// Whether exposure and light have held still for a moment.
  bool IsSteady() const;
  bool IsOvercast() const { return overcast_; }
  /// In the frame's camera units. The sky's share is 1 without a sun.
  GroundLight Light() const;
  const SkyShape& shape() const { return votes_.shape(); }
  Rgb GroundRadiance() const { return scale_.ground_reflectance() * tracker_.light().irradiance; }
  float clipped_share() const { return scale_.clipped_share(); }
  /// Absent if no sky is in view, or without depth to tell it by.
  const std::optional<SkyObservation>& glimpse() const { return glimpse_; }
  ShadowTint Tint() const;
  /// Seconds since shadows last voted.
  std::optional<double> age_s() const { return age_s_; }
  /// The relative error to expect.
  float Uncertainty() const;

  const AlbedoMap& albedos() const { return albedos_; }
  const LightVotes& votes() const { return votes_; }
  /// The tracker's irradiance, by which the albedo map's radiances are divided.
  const Rgb& TrackedIrradiance() const { return tracker_.light().irradiance; }

 private:
  Rgb SkyShare() const;
  bool IsSettling() const;
  bool SawShadowLately() const;
  void Vote(const Difference& difference, const LightScene& scene, const TimeStep& step);
  bool Doubts(std::span<const ShadowSample> samples, float step_s);
  void NoteShadowLook(std::span<const ShadowSample> samples, float step_s);
  void JudgeWeather(const LightScene& scene, const TimeStep& step);
  void ReviewAlbedos(const Difference& difference, const LightScene& scene, float share);
  void FollowSkyInView(const Difference& difference, const GroundCamera& view);
  void CheckScale(const Difference& difference, const LightScene& scene, float step_s);

  const Surfaces& surfaces_;
  SkyQuadrature dome_;
  StillAmbientTerms still_ambience_;
  ShadowSampler sampler_;
  LightVotes votes_;
  AlbedoMap albedos_;
  LightTracker tracker_;
  LightScale scale_;

  bool has_light_ = false;
  bool overcast_ = false;
  float known_for_s_ = 0;  ///< Of daylight since the first evidence.
  std::optional<double> age_s_;
  float shadowless_s_ = 0;  ///< Casters have had no shadow for this long.
  float voteless_s_ = 0;    ///< Their shadows have given no votes for this long.
  float surprised_s_ = 0;
  float steady_light_s_ = 0;
  double calendar_s_ = 0;
  float since_scale_s_ = 0;
  Eigen::Vector3f sun_when_shade_showed_ = Eigen::Vector3f::Zero();

  std::optional<Rgb> dimming_log_;  ///< How much darker a mover's shadow is than the sky's share.
  std::optional<Rgb> typical_lit_;
  std::optional<SkyObservation> glimpse_;
  std::vector<float> values_;
};

}  // namespace gnomon
