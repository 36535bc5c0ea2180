#pragma once

#include "estimation/estimator.h"
#include "estimation/geometry/pose_estimator.h"
#include "estimation/illumination/illumination_filter.h"
#include "estimation/photometry/exposure.h"
#include "estimation/shadows/detector.h"
#include "estimation/stabilization/stabilizer.h"
#include "estimation/sun/sun_direction.h"

namespace gnomon {

/// The method, and all that it has learned, for one fixed view. A camera that is knocked gets a new one.
class ViewEstimator {
 public:
  /// Starts from a picture of the view. `rig` and `tone` must outlive it.
  ViewEstimator(const Rig& rig, const ResponseTable& tone, const cv::Mat3b& picture,
                const DisparityMap& disparity);

  /// Takes over what still holds from the view before a knock.
  void Succeed(const ViewEstimator& before);
  /// Takes up what was saved with the picture that it started from.
  void Recall(const LearnedScene& scene, const Frame& first_frame);

  /// Whether a frame shows this view, swaying aside. It must come before Process.
  bool Recognise(const cv::Mat3b& picture);
  void Process(const Frame& frame, const TimeStep& step, const StageListener& done);
  /// Keeps time while there are no frames to process.
  void Idle(const Moment& now) { compass_.Advance(now); }

  /// Fills in what does not depend on the present picture: the sun's direction and the pose.
  void DescribePlace(Estimate& estimate) const;
  /// Fills in status, light and confidence.
  void DescribeLight(Estimate& estimate) const;
  bool IsNight() const { return compass_.IsNight(); }

  cv::Mat1b ShadowMask() const;
  SceneMaps Maps() const;
  Inspection Inspect() const;
  std::optional<LearnedScene> Learned() const;

 private:
  void Steady(const Frame& frame);
  void CompareWithStillScene(const TimeStep& step);
  void SurveyStillScene(const TimeStep& step);
  ShadowEvidence FitCasters(const Difference& difference, const TimeStep& step);
  void AcceptShadows(const Difference& difference, ShadowEvidence evidence);
  void MeasureMoverDistance();
  void HoldGroundNearMovers(const TimeStep& step);

  Difference CurrentDifference() const {
    return {tone_, grid_, picture_, disparity_, background_, exposure_.noise_levels};
  }
  Eigen::Matrix3f WorldFromGround() const;
  LightScene SceneFor(ShadowEvidence evidence) const;
  std::optional<Eigen::Vector3f> SunInGround() const;
  std::optional<SunAndSky> Light() const;

  /// A map of the steadied view as it lies in the latest frame.
  cv::Mat InFrame(const cv::Mat& map) const;

  const Rig& rig_;
  const ResponseTable& tone_;
  Grid grid_;
  Background background_;
  Stabilizer stabilizer_;
  ExposureMeter exposure_meter_;
  PoseEstimator placement_;
  Surfaces surfaces_;
  ShadowDetector detector_;
  CasterBuilder caster_builder_;
  IlluminationFilter meter_;
  ShadowFit fit_;
  ShadowReach reach_;
  SunDirectionEstimator compass_;

  // The latest frame.
  cv::Point2f sway_px_;
  cv::Mat3b picture_;
  DisparityMap disparity_;
  cv::Mat3b shifted_picture_;
  DisparityMap shifted_disparity_;
  Exposure exposure_;
  Casters casters_;

  cv::Mat1b held_cells_;
  cv::Mat1b free_cells_;
  cv::Mat1b mover_distance_;
  cv::Mat1f best_mover_distance_;
  float seen_s_ = 0;
  float since_ground_fit_s_ = 0;
  float since_sighting_s_ = 0;
  bool sighted_shadows_ = false;
  Eigen::Vector3f traced_sun_ = Eigen::Vector3f::Zero();
};

}  // namespace gnomon
