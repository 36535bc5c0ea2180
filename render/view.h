#pragma once

#include <Eigen/Geometry>
#include <opencv2/core/types.hpp>
#include <optional>
#include <span>

#include "estimation/daylight/directions.h"

// The world is east, north, up, in metres. "Nearness" is one over the depth along the camera's axis: it is
// proportional to disparity, varies linearly across a plane in the picture, and is 0 for the sky.

namespace gnomon::render {

/// Nothing nearer to the camera than this is drawn.
inline constexpr float kNearPlaneM = 0.02F;

/// A pinhole camera in the world. Pixel centres are at whole numbers.
struct View {
  cv::Size size;
  float fx = 1;
  float fy = 1;
  float cx = 0;
  float cy = 0;
  Eigen::Matrix3f world_from_camera = Eigen::Matrix3f::Identity();
  Eigen::Vector3f eye = Eigen::Vector3f::Zero();

  /// A centred camera at `eye` that is turned by `heading_deg` and `pitch_deg`.
  static View Centred(cv::Size size, float focal_px, const Eigen::Vector3f& eye, double heading_deg,
                      double pitch_deg);

  /// The world's direction through a pixel, scaled to a depth of 1.
  Eigen::Vector3f Ray(float u, float v) const {
    return world_from_camera * Eigen::Vector3f((u - cx) / fx, (v - cy) / fy, 1);
  }

  /// Column times depth, row times depth, and depth, of a vector that starts at the eye.
  Eigen::Vector3f Homogeneous(const Eigen::Vector3f& offset_in_world) const {
    const Eigen::Vector3f p = world_from_camera.transpose() * offset_in_world;
    return {fx * p.x() + cx * p.z(), fy * p.y() + cy * p.z(), p.z()};
  }

  /// The pixel at homogeneous coordinates, if it is in the picture.
  std::optional<cv::Point> PixelAt(const Eigen::Vector3f& homogeneous) const {
    if (!(homogeneous.z() > kNearPlaneM)) return std::nullopt;
    const float u = homogeneous.x() / homogeneous.z() + 0.5F;
    const float v = homogeneous.y() / homogeneous.z() + 0.5F;
    if (!(u >= 0 && v >= 0 && u < static_cast<float>(size.width) && v < static_cast<float>(size.height))) {
      return std::nullopt;
    }
    return cv::Point(static_cast<int>(u), static_cast<int>(v));
  }

  std::optional<cv::Point> PixelOf(const Eigen::Vector3f& point) const {
    return PixelAt(Homogeneous(point - eye));
  }

  /// Where a pixel's ray meets the ground, which passes through the origin.
  std::optional<Eigen::Vector3f> GroundAt(float u, float v, const Eigen::Vector3f& ground_normal) const;

  /// The pixels that the convex hull of `points` may cover.
  cv::Rect Bounds(std::span<const Eigen::Vector3f> points) const;

  /// The part `area` of this view, with `samples` pixels for each of ours along either side.
  View Cropped(const cv::Rect& area, int samples) const;

  cv::Rect Whole() const { return {{0, 0}, size}; }

  bool operator==(const View&) const = default;
};

/// `area` with `margin` more pixels on every side; an empty one stays empty.
cv::Rect Grown(const cv::Rect& area, int margin);

}  // namespace gnomon::render
