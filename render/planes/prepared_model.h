#pragma once

#include <filesystem>
#include <memory>

#include "render/model/topology.h"
#include "render/planes/basis_images.h"

namespace gnomon::render {

inline constexpr std::size_t kMaxBasisBytes = std::size_t{1} << 30U;
inline constexpr std::size_t kStandInBalls = 8;

/// A model with all that does not depend on the light.
struct PreparedModel {
  Model mesh;  ///< The model, with long edges split and one vertex for each entry of `atlas.points`.
  Eigen::AlignedBox3f bounds;
  ShadowCaster caster;
  GeodesicDome dome;
  GroundShadowingPlane ground;
  Atlas atlas = {};
  Receivers receivers = {};
  BasisImages basis = {};

  Rgb albedo = Rgb::Zero();  ///< The mean, for the light that the model throws back.
  /// Centres and radii of balls that hide as much sky as the model, from what has no shadowing plane.
  std::array<Eigen::Vector4f, kStandInBalls> balls = {};
};

struct PrepareOptions {
  int sky_lights = kDefaultDomeLights;
  std::filesystem::path cache_folder = {};  ///< Empty for no cache.
  Progress progress = {};                   ///< Not called if the cache has the model.
};

/// Needs no OpenGL.
std::shared_ptr<const PreparedModel> Prepare(Model model, const PrepareOptions& options = {});

}  // namespace gnomon::render
