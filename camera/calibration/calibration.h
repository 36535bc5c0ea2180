#pragma once

#include <filesystem>
#include <opencv2/core/matx.hpp>
#include <opencv2/core/types.hpp>
#include <optional>
#include <string>
#include <vector>

#include "camera/rig.h"

namespace gnomon {

inline cv::Matx33d CameraMatrix(const Intrinsics& k) { return {k.fx, 0, k.cx, 0, k.fy, k.cy, 0, 0, 1}; }

struct Lens {
  Intrinsics pinhole;
  std::vector<double> distortion = {};  ///< In OpenCV's order; empty for none.
  bool fisheye = false;                 ///< OpenCV's fisheye model, which Kalibr calls equidistant.
};

/// What a calibration says of the pictures of one size.
struct CalibratedView {
  std::optional<cv::Size> size;
  bool rectified = false;  ///< It describes pictures that somebody has rectified already.
  Lens left;
  std::optional<Lens> right;

  /// x_in_right = right_from_left * x_in_left + left_in_right, so the latter is (-baseline, 0, 0) at best.
  cv::Matx33d right_from_left = cv::Matx33d::eye();
  cv::Vec3d left_in_right;
};

struct Calibration {
  std::string name;                   ///< Of its files.
  std::vector<CalibratedView> views;  ///< Never empty; those of raw pictures come first.

  /// Why its translation cannot be taken for metres unless the rig says so, as the start of a sentence
  /// that goes on "give camera.baseline". Empty if it can.
  std::string doubt;
};

/// Reads the files of one calibration: OpenCV, ROS, Kalibr, KITTI, Middlebury or ZED, told apart by their
/// keys.
Calibration ReadCalibration(const std::vector<std::filesystem::path>& files);

}  // namespace gnomon
