#pragma once

#include <opencv2/imgproc.hpp>

#include "render/view.h"

namespace gnomon::render {

/// Draws the part of a line of the world that is before the camera. Nothing hides it.
inline void DrawLine(const View& view, const Eigen::Vector3f& from, const Eigen::Vector3f& to,
                     const cv::Scalar& colour, cv::Mat3b& picture) {
  Eigen::Vector3f near = view.Homogeneous(from - view.eye);
  Eigen::Vector3f far = view.Homogeneous(to - view.eye);
  if (near.z() > far.z()) std::swap(near, far);
  if (far.z() <= kNearPlaneM) return;
  if (near.z() < kNearPlaneM) near += (far - near) * (kNearPlaneM - near.z()) / (far.z() - near.z());
  cv::Point2l start(std::lround(near.x() / near.z()), std::lround(near.y() / near.z()));
  cv::Point2l end(std::lround(far.x() / far.z()), std::lround(far.y() / far.z()));
  if (cv::clipLine(cv::Size2l(picture.size()), start, end))
    cv::line(picture, start, end, colour, 1, cv::LINE_AA);
}

}  // namespace gnomon::render
