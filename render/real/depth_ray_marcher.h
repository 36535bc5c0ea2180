#pragma once

#include "estimation/geometry/ray_marching.h"
#include "render/real/real_scene.h"

namespace gnomon::render {

/// Follows rays through the real scene as the camera sees it.
class DepthRayMarcher {
 public:
  DepthRayMarcher(const Shot& shot, const RealScene& scene) : shot_(shot), scene_(scene), ground_(shot) {}

  /// How far along a unit direction the ground lies; infinite if the ray never meets it.
  float DistanceToGround(const Eigen::Vector3f& from, const Eigen::Vector3f& direction) const {
    const float descent = -shot_.ground_normal.dot(direction);
    return descent > 1e-6F ? shot_.ground_normal.dot(from) / descent : std::numeric_limits<float>::infinity();
  }

  /// Whether a pixel shows something that stands up from the ground, and not just a kerb or a bump.
  bool IsStanding(cv::Point pixel) const {
    constexpr float kBumpM = 0.12F;
    const float nearness = scene_.things(pixel);
    return nearness > 0 && shot_.view.eye.z() * (nearness - ground_(pixel.x, pixel.y)) > kBumpM * nearness;
  }

  /// The pixel that shows a point of the ground, unless it is hidden or out of view.
  std::optional<cv::Point> GroundPixel(const Eigen::Vector3f& point) const {
    const std::optional<cv::Point> pixel = shot_.view.PixelOf(point);
    return pixel && !IsStanding(*pixel) && scene_.movers(*pixel) == 0 ? pixel : std::nullopt;
  }

  /// The first pixel at which the ray, within `length`, is behind a standing thing by less than
  /// `thickness(pixel, step)` metres. Steps start at `step` and grow by the factor `growth`.
  std::optional<cv::Point> FirstHit(const Eigen::Vector3f& from, const Eigen::Vector3f& direction,
                                    float length, float step, float growth, const auto& thickness) const {
    return MarchRay(
        {shot_.view.Homogeneous(from - shot_.view.eye), shot_.view.Homogeneous(direction)},
        {step, growth, length}, [&](const Eigen::Vector3f& point) { return shot_.view.PixelAt(point); },
        [&](cv::Point pixel) {
          return IsStanding(pixel) ? 1 / scene_.things(pixel) : std::numeric_limits<float>::infinity();
        },
        [&](cv::Point pixel, float /*distance_m*/, float step_m) { return thickness(pixel, step_m); });
  }

 private:
  const Shot& shot_;
  const RealScene& scene_;
  GroundNearness ground_;
};

}  // namespace gnomon::render
