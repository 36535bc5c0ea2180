#pragma once

#include "estimation/frame_context.h"
#include "estimation/geometry/pose_estimator.h"
#include "estimation/geometry/self_calibration.h"
#include "estimation/illumination/albedo_prior.h"
#include "estimation/illumination/measurements/ground.h"
#include "estimation/illumination/measurements/shade.h"
#include "estimation/illumination/measurements/sky.h"
#include "estimation/illumination/measurements/sky_shape.h"
#include "estimation/illumination/measurements/walls.h"
#include "estimation/illumination/shadow_look.h"
#include "estimation/illumination/votes.h"
#include "estimation/illumination/weather.h"
#include "estimation/photometry/camera_state.h"
#include "estimation/photometry/exposure.h"
#include "estimation/stabilization/stabilizer.h"
#include "estimation/sun/sun_direction.h"

namespace gnomon {

/// All that has been learned from one standpoint, with maps of one view. A camera that is moved gets a new
/// one.
struct SceneState {
  /// Starts from a picture of the view.
  SceneState(Rig stated, const cv::Mat3b& first, const DisparityMap& disparity);

  Difference DifferenceOf(const FrameContext& context) const {
    return {background.response(),        grid,       context.frame.left,
            context.frame.disparity,      background, context.changes,
            context.exposure.noise_levels};
  }

  /// Whether movers and shadows can be told apart by geometry.
  bool HasGeometry() const { return background.has_depth() && pose.view(); }
  std::optional<Eigen::Vector3f> SunInGround() const;
  /// Over the level; a middling one if nothing tells.
  double SunElevationDeg() const;
  /// Standard deviations; 0 for what the rig, the almanac or depth gives.
  double SunElevationDeviationDeg() const { return sun.Deviation().elevation_deg; }
  double TiltDeviationDeg() const { return pose.deviations().tilt_deg; }

  float Glare() const { return camera.glare ? camera.glare->glare() : rig.glare.value_or(0); }
  CameraModel Camera() const { return {background.response().response(), Glare(), rig.vignetting}; }

  bool HasLight() const { return filter.Deviation(Quantity::kSkyShare) < kFilter.most_share_deviation_log; }
  /// In the frame's camera units. The sky's share is 1 without a sun.
  GroundLight Light() const;
  /// What a part of the still scene with this bias should show, in the unit of the ground's level.
  GroundLight Expected(Quantity bias) const;
  SkyShape Shape() const;
  ShadowTint Tint() const;
  LightHistory History() const { return {watched, tracked_log, picture_change.total_log()}; }
  /// Nothing without a view, or without sky in it.
  std::optional<SkyBrightness> BrightnessOfSky() const;
  /// Whether nothing casts a shadow although the sky is blue.
  bool MayBeInShade() const { return overcast && !night && sky_in_view && sky_in_view->IsClearBlue(); }
  /// Needs geometry.
  Surroundings Around() const;

  const Rig rig;
  const Grid grid;

  std::optional<Moment> last_frame;
  Seconds age{};
  Seconds daylight{};        ///< The part of that in which it was not night.
  Seconds watched{};         ///< The sum of the analysed frames' glances.
  Seconds uncompared_for{};  ///< Since the background has learned from a frame.
  std::optional<Seconds> analysed_at;
  Seconds analysis_interval = kTiming.analysis_interval;  ///< From then to the next.
  std::optional<Seconds> turned_at;                       ///< When it was last carried over to another view.

  Background background;
  Stabilizer stabilizer;
  ExposureMeter exposure_meter;
  CameraState camera;
  PictureSummary picture;

  PoseEstimator pose;
  SelfCalibration calibration;
  FigureTracks tracks;
  Seconds ground_fitted_at{};
  Surfaces surfaces;

  SunDirectionEstimator sun;
  Seconds sun_observed_at{};
  std::size_t figures_read = 0;  ///< Of the tracks, when the sun was last fitted to them under this camera.
  bool sun_observed = false;     ///< Whether the last search found shadows, in any direction.
  bool night = false;

  std::optional<TimedEvidence> vehicle_evidence;
  WeatherPool weather;
  PictureChange picture_change;
  IlluminationFilter filter;
  Rgb tracked_log = Rgb::Zero();  ///< As in LightHistory.
  bool overcast = false;
  std::optional<SkyObservation> sky_in_view;

  SkyQuadrature sky_quadrature;
  StillAmbientTerms still_ambient;
  AlbedoMap albedos;
  AlbedoPrior albedo_prior;
  GroundMeasurement ground;
  ShadeMeasurement shade;
  SkyMeasurement sky;
  WallMeasurement walls;
  VotePool votes;
  ShadowLook shadow_look;
  std::optional<Seconds> voted_at;
  Seconds still_shadows_due{};
  cv::RNG random;
};

}  // namespace gnomon
