#pragma once

#include <opencv2/core.hpp>

#include "estimation/stages.h"

namespace gnomon {

/// Level ground, a long, dark wall across it and a uniform sky, painted by closed forms.
struct PaintedScene {
  static constexpr Intrinsics kLens{160, 160, 159.5, 119.5};
  static constexpr double kBaselineM = 0.5;
  static inline const cv::Size kSize{320, 240};

  GroundCamera camera{kLens, kBaselineM, LevelGroundUnder({0, 0, 0, 3})};
  float wall_m = 10;  ///< Ahead.
  float wall_height_m = 4;
  float wall_albedo = 0.02F;
  Eigen::Vector3f sun = DirectionInWorld({0, 50});  ///< Behind the wall.
  GroundLight light{Rgb::Constant(3), {0.15F, 0.2F, 0.3F}};
  float ground_factor = 1;  ///< On an albedo of 0.3.

  Rig StatedRig() const {
    Rig rig;
    rig.size = kSize;
    rig.intrinsics = kLens;
    rig.baseline_m = kBaselineM;
    rig.response_origin = ResponseOrigin::kStated;
    rig.ground_albedo = 0.3F;
    return rig;
  }

  cv::Mat1f DisparityPx() const {
    cv::Mat1f disparity_px(kSize);
    disparity_px.forEach([&](float& value, const int* at) {
      const cv::Point pixel(at[1], at[0]);
      const float wall_px = camera.depth_disparity() * camera.Ray(pixel).y() / wall_m;
      const bool on_wall = camera.PointAt(pixel, wall_px).z() < wall_height_m;
      value = std::max({camera.GroundDisparity(pixel), on_wall ? wall_px : 0, 0.0F});
    });
    return disparity_px;
  }

  Frame Paint() const {
    Frame frame;
    const cv::Mat1f disparity_px = DisparityPx();
    disparity_px.convertTo(frame.disparity, CV_16U, kDisparityUnitsPerPixel);
    frame.left.create(kSize);
    const SunAndSky parts = light.Split(sun.z());
    cv::RNG texture(1);
    for (cv::Point pixel; pixel.y < kSize.height; ++pixel.y) {
      for (pixel.x = 0; pixel.x < kSize.width; ++pixel.x) {
        const float grain = texture.uniform(0.8F, 1.2F);
        Rgb radiance = parts.sky / kPi;
        if (disparity_px(pixel) > std::max(0.0F, camera.GroundDisparity(pixel))) {
          const Rgb from_ground = 0.3F * ground_factor * light.irradiance;
          radiance = grain * wall_albedo / kPi *
                     (parts.sun * std::max(0.0F, -sun.y()) + (parts.sky + from_ground) / 2);
        } else if (disparity_px(pixel) > 0) {
          const bool shaded =
              camera.PointAt(pixel, disparity_px(pixel)).y() > wall_m - wall_height_m * sun.y() / sun.z();
          radiance = grain * 0.3F * ground_factor / kPi * (shaded ? parts.sky : light.irradiance);
        }
        for (int channel = 0; channel < 3; ++channel)
          frame.left(pixel)[2 - channel] =
              cv::saturate_cast<std::uint8_t>(255 * Response().Encode(radiance[channel]));
      }
    }
    return frame;
  }

  cv::Point CellAt(float ahead_m) const {
    const Eigen::Vector3f projected = camera.Homogeneous(Eigen::Vector3f(0, ahead_m, 0) - camera.eye());
    return Grid(kSize).CellOf(cv::Point2f(projected.x(), projected.y()) / projected.z());
  }

  /// A scene that has surveyed this picture, and knows where the sun stands.
  std::unique_ptr<SceneState> Surveyed() const {
    const Frame frame = Paint();
    auto scene = std::make_unique<SceneState>(StatedRig(), frame.left, frame.disparity);
    scene->surfaces.Survey(camera, scene->background, 1);
    scene->surfaces.TraceSun(camera, sun, 1);
    scene->sky_quadrature.AimAt(sun);
    return scene;
  }
};

}  // namespace gnomon
