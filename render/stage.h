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

/// Where a model's origin is.
struct Placement {
  Eigen::Vector2f at = Eigen::Vector2f::Zero();  ///< Metres east and north.
  float turn_deg = 0;                            ///< Clockwise, seen from above.
  float scale = 1;
  float up_m = 0;  ///< Above the ground.

  Eigen::Affine3f WorldFromModel(const Eigen::Vector3f& ground_normal) const {
    const float up = up_m - ground_normal.head<2>().dot(at) / ground_normal.z();
    return Eigen::Translation3f(at.x(), at.y(), up) *
           Eigen::AngleAxisf(static_cast<float>(Radians(-turn_deg)), Eigen::Vector3f::UnitZ()) *
           Eigen::Scaling(scale);
  }

  bool operator==(const Placement&) const = default;
};

struct StagedModel {
  std::shared_ptr<const PreparedModel> model;
  Placement placement;
  float brightness = 1;    ///< Multiplies the light that it sends to the camera.
  double animation_s = 0;  ///< The time in its own animation, if it has one.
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
  /// Shapes that stand for real things. Unseen, they hide the models, and receive and cast shadows.
  std::vector<StagedModel> stand_ins = {};
  /// The power to which the share of light in a shadow on the real scene is raised: 0 for none.
  float shadow_density = 1;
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
