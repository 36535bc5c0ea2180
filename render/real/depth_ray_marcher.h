#pragma once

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
    const Eigen::Vector3f start = shot_.view.Homogeneous(from - shot_.view.eye);
    const Eigen::Vector3f along = shot_.view.Homogeneous(direction);
    bool was_in_view = false;
    for (float distance = step / 2; distance < length; distance += step, step *= growth) {
      const Eigen::Vector3f point = start + distance * along;
      const std::optional<cv::Point> pixel = shot_.view.PixelAt(point);
      if (!pixel) {
        if (was_in_view) break;
        continue;
      }
      was_in_view = true;
      const float nearness = scene_.things(*pixel);
      if (nearness * point.z() <= 1 || !IsStanding(*pixel)) continue;
      if (point.z() - 1 / nearness < thickness(*pixel, step)) return pixel;
    }
    return std::nullopt;
  }

 private:
  const Shot& shot_;
  const RealScene& scene_;
  GroundNearness ground_;
};

}  // namespace gnomon::render
