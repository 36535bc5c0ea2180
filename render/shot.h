#pragma once

#include <cstdint>
#include <memory>
#include <opencv2/core/mat.hpp>

#include "camera/camera_model.h"
#include "camera/frame.h"
#include "estimation/daylight/sky.h"
#include "render/view.h"

namespace gnomon::render {

struct Panorama;

/// The light of one picture, in its units: a matte surface of albedo a under irradiance E shows as a E / pi.
struct Daylight {
  Eigen::Vector3f sun_in_world = Eigen::Vector3f::UnitZ();  ///< Unit direction towards the sun.
  SunAndSky irradiance;
  SkyShape sky_shape;
  Rgb ground_radiance = Rgb::Zero();  ///< Of the ground that the camera does not see.
  /// If set, its pixels stand in for `sky_shape`, and it is the backdrop of a shot that has no picture.
  std::shared_ptr<const Panorama> panorama;

  bool HasSun() const { return sun_in_world.z() > 0 && irradiance.sun.maxCoeff() > 0; }
};

/// One real picture and what is known about it. Each map is empty, or of the view's size.
struct Shot {
  View view;
  cv::Mat3b picture;   ///< Blue, green, red. Empty to show `light.panorama` instead.
  CameraModel camera;  ///< What made the picture of the light.
  /// Its index in a real video. The models then get that video's grain, sharpness and black level, and the
  /// movers' outlines are steadied from one frame to the next.
  std::optional<std::int64_t> frame;

  float baseline_m = 0;                     ///< Depth is fx * baseline / disparity.
  cv::Mat_<std::uint16_t> disparity;        ///< In 1/256 pixel, 0 for none.
  cv::Mat_<std::uint16_t> still_disparity;  ///< The same, averaged over time and without the movers.
  cv::Mat1b sunlit;                         ///< Share of the sun that arrives, 0..255. Empty: all of it.
  cv::Mat1b movers;                         ///< The share of each pixel that movers cover, 0..255.
  Eigen::Vector3f ground_normal = Eigen::Vector3f::UnitZ();  ///< The ground passes through the origin.

  Daylight light;
};

}  // namespace gnomon::render
