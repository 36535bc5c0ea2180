#pragma once

#include <Eigen/Geometry>
#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "estimation/daylight/light.h"

namespace gnomon::render {

struct PreparedModel;

inline constexpr std::size_t kMaxStagedModels = 256;

/// Where a model stands. Its origin is on the ground.
struct Placement {
  Eigen::Vector2f at = Eigen::Vector2f::Zero();  ///< Metres east and north.
  float turn_deg = 0;                            ///< Clockwise, seen from above.
  float scale = 1;

  Eigen::Affine3f WorldFromModel(const Eigen::Vector3f& ground_normal) const {
    const float up = -ground_normal.head<2>().dot(at) / ground_normal.z();
    return Eigen::Translation3f(at.x(), at.y(), up) *
           Eigen::AngleAxisf(static_cast<float>(Radians(-turn_deg)), Eigen::Vector3f::UnitZ()) *
           Eigen::Scaling(scale);
  }
};

struct StagedModel {
  std::shared_ptr<const PreparedModel> model;
  Placement placement;
};

/// A virtual lamp. It lights the models and the real scene, and the models cast its shadows.
struct SpotLight {
  Eigen::Vector3f position{0, 0, 3};  ///< East, north, up.
  Eigen::Vector3f target{0, 0, 0};    ///< A point on its axis.
  float cone_deg = 50;                ///< Full width. The outer fifth fades.
  Rgb irradiance{3, 2.6F, 2};         ///< At the target, on a surface that faces the lamp.
};

/// Everything virtual.
struct Stage {
  std::vector<StagedModel> models;
  std::optional<SpotLight> spot;
};

/// The corners of a box, moved by `transform`.
inline std::array<Eigen::Vector3f, 8> Corners(const Eigen::AlignedBox3f& box,
                                              const Eigen::Affine3f& transform) {
  std::array<Eigen::Vector3f, 8> corners;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    corners[i] = transform * box.corner(static_cast<Eigen::AlignedBox3f::CornerType>(i));
  }
  return corners;
}

}  // namespace gnomon::render
