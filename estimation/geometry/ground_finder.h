#pragma once

#include <vector>

#include "estimation/geometry/ground_camera.h"

namespace gnomon {

/// Fits the ground plane to the still scene's disparity, in which a plane is linear and the noise is even.
class GroundFinder {
 public:
  /// The rig must have intrinsics and a baseline.
  explicit GroundFinder(const Rig& rig);

  /// Starts from the `last` plane if there is one. Returns nothing if no plane in view could be the ground.
  std::optional<GroundPlane> Find(const cv::Mat1f& disparity_px, const std::optional<GroundPlane>& last);

 private:
  /// A pixel's ray in the camera's frame, one metre deep, and its disparity.
  struct Reading {
    Eigen::Vector3f ray;
    float disparity_px;
    float per_tolerance;
  };

  // A plane is the vector whose product with a ray is the disparity there.
  float Support(const Eigen::Vector3f& plane) const;
  Eigen::Vector3f Polish(Eigen::Vector3f plane) const;
  bool CouldBeGround(const Eigen::Vector3f& plane) const;

  Intrinsics intrinsics_;
  float depth_disparity_;
  cv::Mat1b ignore_;
  std::vector<Reading> readings_;
  std::uint64_t seed_ = 1;
};

}  // namespace gnomon
