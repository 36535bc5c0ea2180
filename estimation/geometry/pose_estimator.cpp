#include "estimation/geometry/pose_estimator.h"

#include "estimation/daylight/light.h"
#include "estimation/options.h"

namespace gnomon {

PoseEstimator::PoseEstimator(const Rig& rig)
    : intrinsics_(rig.intrinsics), baseline_m_(rig.baseline_m), given_(rig.pose) {
  if (rig.intrinsics && rig.baseline_m) finder_.emplace(rig);
}

void PoseEstimator::Update(const cv::Mat1f& disparity_px) {
  if (!intrinsics_ || solved_) return;
  if (finder_ && !disparity_px.empty()) {
    if (const std::optional<GroundPlane> found = finder_->Find(disparity_px, fitted_)) fitted_ = found;
  }
  if (fitted_ && ground_before_knock_) {
    if (fitted_->normal_in_camera.dot(ground_before_knock_->normal_in_camera) <
        std::cos(Radians(kGeometry.knock_deg)))
      given_ = {};
    ground_before_knock_.reset();
  }
  if (fitted_) {
    view_.emplace(*intrinsics_, baseline_m_, *fitted_);
  } else if (given_.pitch_deg) {
    const Pose pose{0, *given_.pitch_deg, given_.roll_deg.value_or(0),
                    given_.height_m.value_or(kGeometry.nominal_height_m)};
    view_.emplace(*intrinsics_, baseline_m_, LevelGroundUnder(pose));
  }
}

void PoseEstimator::Adopt(const SolvedCamera& camera) {
  // Once known, the horizon stays so, lest the ground come and go.
  knows_horizon_ = (solved_ && knows_horizon_) || camera.deviations.horizon < kGeometry.sure_horizon;
  solved_ = camera;
  intrinsics_ = camera.intrinsics;
  view_.emplace(camera.intrinsics, std::nullopt, LevelGroundUnder(camera.pose));
}

void PoseEstimator::Succeed(const PoseEstimator& before) {
  given_ = before.given_;
  ground_before_knock_ = before.fitted_ ? before.fitted_ : before.ground_before_knock_;
}

PartialPose PoseEstimator::pose() const {
  PartialPose pose{std::nullopt, given_.pitch_deg, given_.roll_deg, given_.height_m};
  if (!view_) return pose;
  const Pose found = solved_ ? solved_->pose : PoseOver(view_->ground());
  return {std::nullopt, pose.pitch_deg.value_or(found.pitch_deg), pose.roll_deg.value_or(found.roll_deg),
          pose.height_m.value_or(found.height_m)};
}

std::optional<double> PoseEstimator::ContradictingHeight() const {
  if (!fitted_ || !given_.height_m ||
      std::abs(std::log(fitted_->distance_m / *given_.height_m)) < kGeometry.height_contradiction_log)
    return std::nullopt;
  return fitted_->distance_m;
}

Eigen::Matrix3f PoseEstimator::LevelFromGround() const {
  if (!view_) return Eigen::Matrix3f::Identity();
  const PartialPose known = pose();
  return WorldFromCamera({0, known.pitch_deg.value_or(0), known.roll_deg.value_or(0), 0}) *
         view_->ground_from_camera().transpose();
}

}  // namespace gnomon
