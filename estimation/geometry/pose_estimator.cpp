#include "estimation/geometry/pose_estimator.h"

#include <Eigen/Geometry>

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

double PoseEstimator::Turn(const Eigen::Matrix3f& new_from_old) {
  PartialPose before = pose();
  before.heading_deg = 0;
  const PartialPose after = Turned(before, new_from_old);
  const double turn_deg = TurnBetween(after.heading_deg.value_or(0), 0);
  TurnStated(before, after);
  view_from_first_ = Eigen::Quaternionf(new_from_old * view_from_first_).normalized().matrix();
  if (fitted_) fitted_->normal_in_camera = (new_from_old * fitted_->normal_in_camera).normalized();
  if (solved_) {
    solved_->pose.pitch_deg = after.pitch_deg.value_or(0);
    solved_->pose.roll_deg = after.roll_deg.value_or(0);
    Adopt(*solved_);
  }
  Update({});
  return turn_deg;
}

void PoseEstimator::RecallTurned(const PartialPose& first, const PartialPose& present) {
  const auto world_from = [](const PartialPose& pose) {
    return WorldFromCamera(
        {pose.heading_deg.value_or(0), pose.pitch_deg.value_or(0), pose.roll_deg.value_or(0)});
  };
  view_from_first_ = world_from(present).transpose() * world_from(first);
  TurnStated(first, present);
}

void PoseEstimator::TurnStated(const PartialPose& before, const PartialPose& after) {
  if (given_.heading_deg)
    given_.heading_deg =
        WrapAzimuth(*given_.heading_deg + after.heading_deg.value_or(0) - before.heading_deg.value_or(0));
  if (given_.pitch_deg || given_.roll_deg) given_.roll_deg = after.roll_deg;
  if (given_.pitch_deg) given_.pitch_deg = after.pitch_deg;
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
