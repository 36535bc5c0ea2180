#pragma once

#include <array>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <vector>

#include "camera/response.h"

namespace gnomon {

/// A place on Earth.
struct Site {
  double latitude_deg = 0;   ///< North positive, -90..90.
  double longitude_deg = 0;  ///< East positive, -180..180.
  double altitude_m = 0;
};

/// The pinhole of the rectified left picture, in pixels, with pixel centres at whole numbers.
struct Intrinsics {
  double fx = 0;
  double fy = 0;
  double cx = 0;
  double cy = 0;
};

/// The parts of the camera's pose that the user states; the others are found from the scene.
struct PartialPose {
  std::optional<double> heading_deg;  ///< Clockwise from true north.
  std::optional<double> pitch_deg;    ///< Positive upwards.
  std::optional<double> roll_deg;     ///< Positive when the camera's right side drops.
  std::optional<double> height_m;     ///< Of the left camera above the ground.
};

/// A level, matte patch of known albedo, such as a grey card. It fixes scale and white balance.
struct ReferencePatch {
  cv::Rect region;                ///< In the rectified left picture.
  std::array<float, 3> albedo{};  ///< Linear red, green and blue, 0..1.
};

/// Where the sun stands throughout a short clip or in a photo.
struct StatedSun {
  double azimuth_deg = 0;  ///< Clockwise from north, which without a heading is the way the camera looks.
  double elevation_deg = 0;
};

/// A length in the scene, by its ends in the rectified picture. It gives a single camera its scale.
struct KnownLength {
  cv::Point2d from_px;  ///< On the ground.
  cv::Point2d to_px;    ///< Straight above that for a height, and else on the ground too.
  double length_m = 0;
  bool is_height = false;
};

/// All that is known about a camera and its site, for the rectified frames that its source delivers.
struct Rig {
  cv::Size size;  ///< Of one eye's picture.
  Response response;
  ResponseOrigin response_origin = ResponseOrigin::kUnknown;
  std::optional<float>
      glare;             ///< As in CameraModel. Absent, it is 0 beside a stated response, else inferred.
  float vignetting = 0;  ///< As in CameraModel.
  std::optional<Intrinsics> intrinsics;
  std::optional<double> baseline_m;  ///< Depth is fx * baseline / disparity. Absent for a single camera.
  std::optional<double> fps;

  std::optional<Site> site;
  std::optional<float> ground_albedo;  ///< Mean green albedo of the sunlit ground within 20 m.
  PartialPose pose;
  std::optional<StatedSun> sun;  ///< It takes the place of the almanac's.
  std::vector<KnownLength> known_lengths;

  std::optional<ReferencePatch> reference_patch;
  cv::Mat1b ignore;  ///< Empty, or of `size` and nonzero on what must not count: screens, water.
};

}  // namespace gnomon
