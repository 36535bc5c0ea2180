#pragma once

#include <Eigen/Core>
#include <functional>

#include "camera/frame.h"
#include "camera/rig.h"

namespace gnomon {

/// How a view lies in a frame of a camera that has swayed or turned: a homography of pixels.
class Warp {
 public:
  Warp() = default;
  explicit Warp(const cv::Matx33d& frame_from_view);
  explicit Warp(cv::Point2f shift_px) : matrix_(1, 0, shift_px.x, 0, 1, shift_px.y, 0, 0, 1) {}

  /// Its determinant is 1.
  const cv::Matx33d& matrix() const { return matrix_; }
  bool IsIdentity() const { return matrix_ == cv::Matx33d::eye(); }
  /// Nothing unless it is a mere shift.
  std::optional<cv::Point2f> Shift() const;
  Warp Inverse() const;

  /// Where the frame shows what the view has at a pixel.
  cv::Point2f operator()(cv::Point2f pixel) const {
    const cv::Point3d point = matrix_ * cv::Point2d(pixel);
    return cv::Point2d(point.x, point.y) * (1 / point.z);
  }
  /// The frame's depth of that point over the view's.
  double DepthRatio(cv::Point2f pixel) const { return (matrix_ * cv::Point2d(pixel)).z; }

  /// The columns of a row of the view that the frame shows.
  cv::Range Shown(int row, cv::Size size) const;
  /// The share of the view that it does not.
  double LostShare(cv::Size size) const;
  /// Covers what it shows with runs along rows: their first pixel in the view, the nearest in the frame, and
  /// their length.
  void ForEachRun(cv::Size size, const std::function<void(cv::Point, cv::Point, int)>& take) const;

  // Each of these takes a picture of the frame to the view, and shares it if nothing moves.

  /// Interpolates, and repeats the edges.
  cv::Mat3b Picture(const cv::Mat3b& picture) const;
  /// Mixes no values. What the frame does not show becomes `outside`.
  cv::Mat Map(const cv::Mat& map, double outside = 0) const;
  DisparityMap Disparity(const DisparityMap& disparity) const;

 private:
  cv::Matx33d matrix_ = cv::Matx33d::eye();
};

/// The turn of a camera that comes nearest to a warp.
struct Turn {
  Eigen::Matrix3f frame_from_view;  ///< Of directions in the camera's frame.
  double misfit_px;                 ///< Root mean square over the picture. Travel and zoom show in it.
};
Turn TurnOf(const Warp& warp, const Intrinsics& lens, cv::Size size);

/// The focal length under which a warp is most like a turn.
struct FocalByTurn {
  double focal_px;
  double deviation_log;
  double misfit_px;
};
FocalByTurn FocalOf(const Warp& warp, cv::Size size);

}  // namespace gnomon
