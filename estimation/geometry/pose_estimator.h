#pragma once

#include "estimation/geometry/ground_finder.h"

namespace gnomon {

/// Where the camera stands over its ground: from the rig as far as it says, and else from the scene.
class PoseEstimator {
 public:
  explicit PoseEstimator(const Rig& rig);

  /// Fits the ground again. `disparity_px` is empty for a single camera, whose ground is taken as level.
  void Update(const cv::Mat1f& disparity_px);

  /// Absent without intrinsics, or while no ground is known.
  const std::optional<GroundCamera>& view() const { return view_; }

  /// All but the heading.
  PartialPose pose() const;

  /// The height by the disparity, if it contradicts the rig's.
  std::optional<double> ContradictingHeight() const;

  /// Undoes the ground's slope, which is known only if the rig gives pitch or roll.
  Eigen::Matrix3f LevelFromGround() const;

  /// After a knock: believes the rig only if it still held `before`, and the ground lies as it did then.
  void Succeed(const PoseEstimator& before);

 private:
  std::optional<Intrinsics> intrinsics_;
  std::optional<double> baseline_m_;
  PartialPose given_;
  std::optional<GroundFinder> finder_;
  std::optional<GroundPlane> fitted_;
  std::optional<GroundPlane> ground_before_knock_;
  std::optional<GroundCamera> view_;
};

}  // namespace gnomon
