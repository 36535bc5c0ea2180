#pragma once

#include <Eigen/Core>
#include <opencv2/core/types.hpp>
#include <optional>

namespace gnomon {

/// A ray as a camera sees it: column times depth, row times depth, and depth.
struct ProjectedRay {
  Eigen::Vector3f start;
  Eigen::Vector3f per_metre;
};

struct RaySteps {
  float first_m;
  float growth;  ///< Of each step over the one before.
  float length_m;
};

/// Marches a ray through a depth map, which shows only the fronts of things. Returns the first pixel at which
/// the ray is behind the map by less than the thing there is thick.
///
/// - `pixel_at(homogeneous)` gives the map's pixel, or nothing outside it.
/// - `depth_at(pixel)` is in metres, and infinite where nothing stands.
/// - `thickness_at(pixel, distance_m, step_m)` is in metres of depth.
std::optional<cv::Point> MarchRay(const ProjectedRay& ray, const RaySteps& steps, const auto& pixel_at,
                                  const auto& depth_at, const auto& thickness_at) {
  bool was_in_view = false;
  for (float step_m = steps.first_m, distance_m = step_m / 2; distance_m < steps.length_m;
       distance_m += step_m, step_m *= steps.growth) {
    const Eigen::Vector3f point = ray.start + distance_m * ray.per_metre;
    const std::optional<cv::Point> pixel = pixel_at(point);
    if (!pixel) {
      if (was_in_view) break;
      continue;
    }
    was_in_view = true;
    const float behind_m = point.z() - depth_at(*pixel);
    if (behind_m > 0 && behind_m < thickness_at(*pixel, distance_m, step_m)) return pixel;
  }
  return std::nullopt;
}

}  // namespace gnomon
