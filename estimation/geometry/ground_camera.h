#pragma once

#include <Eigen/Core>
#include <opencv2/core/types.hpp>
#include <optional>

#include "camera/rig.h"
#include "estimation/daylight/directions.h"

namespace gnomon {

/// The ground as the camera sees it.
struct GroundPlane {
  Eigen::Vector3f normal_in_camera;  ///< Of unit length, pointing up.
  float distance_m = 0;              ///< From the camera, along the normal.
};

/// The camera's pitch, roll and height if this ground is level. The heading is 0.
Pose PoseOver(const GroundPlane& ground);
GroundPlane LevelGroundUnder(const Pose& pose);

/// The pose after a turn that takes directions in the camera's frame from the old one to the new. What is
/// absent stays so, and without a pitch nothing changes.
PartialPose Turned(const PartialPose& pose, const Eigen::Matrix3f& new_from_old);

/// The camera over its ground. The estimator's geometry is all in the ground's frame: z along its normal,
/// y the way the camera faces, and the origin at the camera's foot. It needs no heading, and a slope only
/// changes where the sun stands.
class GroundCamera {
 public:
  GroundCamera(const Intrinsics& intrinsics, std::optional<double> baseline_m, const GroundPlane& ground);

  const GroundPlane& ground() const { return ground_; }
  const Eigen::Matrix3f& ground_from_camera() const { return ground_from_camera_; }
  const Eigen::Matrix3f& ray_from_pixel() const { return ray_from_pixel_; }
  Eigen::Vector3f eye() const { return {0, 0, ground_.distance_m}; }
  float focal_px() const { return focal_px_; }
  /// Depth times disparity. A single camera gets that of a nominal baseline, so that both work in disparity.
  float depth_disparity() const { return depth_disparity_; }

  /// From the eye through a pixel, one metre deep.
  Eigen::Vector3f Ray(cv::Point2f pixel) const {
    return ray_from_pixel_ * Eigen::Vector3f(pixel.x, pixel.y, 1);
  }
  Eigen::Vector3f PointAt(cv::Point2f pixel, float disparity_px) const {
    return eye() + Ray(pixel) * (depth_disparity_ / disparity_px);
  }
  /// Of the ground plane at a pixel; negative above its horizon.
  float GroundDisparity(cv::Point2f pixel) const {
    return -Ray(pixel).z() * depth_disparity_ / ground_.distance_m;
  }

  /// Where a pixel's ray meets the ground; nothing above the horizon.
  std::optional<Eigen::Vector3f> GroundAt(cv::Point2f pixel) const {
    const float disparity_px = GroundDisparity(pixel);
    return disparity_px > 0 ? std::optional(PointAt(pixel, disparity_px)) : std::nullopt;
  }
  /// What lies behind the camera comes out far outside the picture.
  cv::Point2f PixelOf(const Eigen::Vector3f& point) const {
    const Eigen::Vector3f seen = Homogeneous(point - eye());
    return cv::Point2f(seen.x(), seen.y()) / std::max(seen.z(), 1e-3F);
  }

  /// For an offset from the eye: the pixel times the depth, and the depth.
  Eigen::Vector3f Homogeneous(const Eigen::Vector3f& from_eye) const { return pixel_from_ray_ * from_eye; }

  /// The normal of a surface whose disparity has this value and these slopes per pixel.
  Eigen::Vector3f NormalAt(cv::Point2f pixel, float disparity_px, cv::Point2f slope) const;

 private:
  GroundPlane ground_;
  float focal_px_;
  float depth_disparity_;
  Eigen::Matrix3f ground_from_camera_;
  Eigen::Matrix3f ray_from_pixel_;
  Eigen::Matrix3f pixel_from_ray_;
};

}  // namespace gnomon
