#pragma once

#include <Eigen/Core>
#include <opencv2/core/mat.hpp>
#include <vector>

namespace gnomon {

/// Where straight edges of the still scene meet. It is homogeneous and of unit length, in coordinates that
/// run from the picture's centre in units of its diagonal.
struct VanishingPoint {
  Eigen::Vector3d point;
  Eigen::Matrix3d covariance;
  double significance = 0;  ///< Of its support, in deviations of what chance gives.
};

/// Takes pixels to the coordinates of a VanishingPoint.
Eigen::Matrix3d CentredFromPixel(cv::Size picture);

/// The clearest first. `ignore` is empty, or nonzero on pixels to leave alone.
std::vector<VanishingPoint> FindVanishingPoints(const cv::Mat1f& levels, const cv::Mat1b& ignore);

}  // namespace gnomon
