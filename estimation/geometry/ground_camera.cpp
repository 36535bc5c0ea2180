#include "estimation/geometry/ground_camera.h"

#include <Eigen/LU>

#include "estimation/daylight/light.h"
#include "estimation/numbers.h"

namespace gnomon {

Pose PoseOver(const GroundPlane& ground) {
  const Eigen::Vector3d up = ground.normal_in_camera.cast<double>();
  return {.heading_deg = 0,
          .pitch_deg = Degrees(std::atan2(up.z(), up.head<2>().norm())),
          .roll_deg = Degrees(std::atan2(-up.x(), -up.y())),
          .height_m = ground.distance_m};
}

GroundPlane LevelGroundUnder(const Pose& pose) {
  return {WorldFromCamera(pose).row(2).transpose(), ToFloat(pose.height_m)};
}

PartialPose Turned(const PartialPose& pose, const Eigen::Matrix3f& new_from_old) {
  if (!pose.pitch_deg) return pose;
  const Eigen::Matrix3f world_from_new =
      WorldFromCamera({pose.heading_deg.value_or(0), *pose.pitch_deg, pose.roll_deg.value_or(0)}) *
      new_from_old.transpose();
  const Pose tilted = PoseOver({world_from_new.row(2).transpose()});
  PartialPose turned{std::nullopt, tilted.pitch_deg, tilted.roll_deg, pose.height_m};
  // The forward axis says nothing of the heading when it points straight down.
  if (pose.heading_deg)
    turned.heading_deg = AnglesOf((world_from_new * WorldFromCamera(tilted).transpose()).col(1)).azimuth_deg;
  return turned;
}

GroundCamera::GroundCamera(const Intrinsics& intrinsics, std::optional<double> baseline_m,
                           const GroundPlane& ground)
    : ground_(ground),
      focal_px_(ToFloat(intrinsics.fx)),
      depth_disparity_(
          ToFloat(intrinsics.fx * baseline_m.value_or(std::max(0.12, 0.04 * ground.distance_m)))),
      ground_from_camera_(WorldFromCamera(PoseOver(ground))) {
  Eigen::Matrix3d pixel_from_camera;
  pixel_from_camera << intrinsics.fx, 0, intrinsics.cx, 0, intrinsics.fy, intrinsics.cy, 0, 0, 1;
  pixel_from_ray_ = pixel_from_camera.cast<float>() * ground_from_camera_.transpose();
  ray_from_pixel_ = ground_from_camera_ * pixel_from_camera.inverse().cast<float>();
}

Eigen::Vector3f GroundCamera::NormalAt(cv::Point2f pixel, float disparity_px, cv::Point2f slope) const {
  const Eigen::Vector3f plane(slope.x, slope.y, disparity_px - slope.dot(pixel));
  return -(pixel_from_ray_.transpose() * plane).normalized();
}

}  // namespace gnomon
