#pragma once

#include "estimation/geometry/ground_finder.h"
#include "estimation/geometry/solved_camera.h"

namespace gnomon {

/// Where the camera stands over its ground: from the rig as far as it says, and else from the scene.
class PoseEstimator {
 public:
  explicit PoseEstimator(const Rig& rig);

  /// Fits the ground again. `disparity_px` is empty for a single camera, whose ground is taken as level.
  void Update(const cv::Mat1f& disparity_px);

  /// Takes what a single camera has found out about itself.
  void Adopt(const SolvedCamera& camera);

  /// Absent while the horizon is not known well enough to say what is ground.
  const std::optional<GroundCamera>& view() const { return knows_horizon_ ? view_ : kNoView; }
  /// The same, however unsure. A single camera always has one; a camera with depth needs a ground plane.
  const std::optional<GroundCamera>& likeliest_view() const { return view_; }

  /// As stated or solved.
  const std::optional<Intrinsics>& intrinsics() const { return intrinsics_; }
  /// Absent unless a single camera has had to solve itself.
  const std::optional<SolvedCamera>& solved() const { return solved_; }
  CameraDeviations deviations() const { return solved_ ? solved_->deviations : CameraDeviations(); }

  /// All but the heading.
  PartialPose pose() const;

  /// The height by the disparity, if it contradicts the rig's.
  std::optional<double> ContradictingHeight() const;

  /// Undoes the ground's slope, which is known only if the rig gives pitch or roll.
  Eigen::Matrix3f LevelFromGround() const;

  /// Follows a turn of the camera, as in Turned(). Returns by how much the heading has grown.
  double Turn(const Eigen::Matrix3f& new_from_old);
  /// Takes up a turn that the camera made before, from the first view to the present one.
  void RecallTurned(const PartialPose& first, const PartialPose& present);
  /// What the rig states, as it holds for the present view.
  const PartialPose& stated() const { return given_; }
  /// The product of all turns.
  const Eigen::Matrix3f& view_from_first() const { return view_from_first_; }

  /// After a knock: believes the rig only if it still held `before`, and the ground lies as it did then.
  void Succeed(const PoseEstimator& before);

 private:
  static inline const std::optional<GroundCamera> kNoView;

  void TurnStated(const PartialPose& before, const PartialPose& after);

  std::optional<Intrinsics> intrinsics_;
  std::optional<double> baseline_m_;
  PartialPose given_;
  std::optional<GroundFinder> finder_;
  std::optional<GroundPlane> fitted_;
  std::optional<GroundPlane> ground_before_knock_;
  std::optional<GroundCamera> view_;
  std::optional<SolvedCamera> solved_;
  Eigen::Matrix3f view_from_first_ = Eigen::Matrix3f::Identity();
  bool knows_horizon_ = true;
};

}  // namespace gnomon
