#pragma once

#include <filesystem>
#include <memory>

#include "render/model/topology.h"
#include "render/planes/basis_images.h"

namespace gnomon::render {

inline constexpr std::size_t kMaxBasisBytes = std::size_t{1} << 30U;
inline constexpr std::size_t kMostBalls = 32;

/// One of the balls that hide as much sky as a model, from what has no shadowing plane of it.
struct SkyBall {
  Eigen::Vector3f centre;
  float radius;
  std::vector<std::pair<std::uint32_t, Eigen::Vector3f>>
      anchors;  ///< Points of an animation, and where they rest.
};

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
  std::vector<SkyBall> balls = {};
};

struct PrepareOptions {
  int sky_lights = kDefaultDomeLights;
  std::filesystem::path cache_folder = {};  ///< Empty for no cache.
  Progress progress = {};                   ///< Not called if the cache has the model.
};

/// For a stand-in, which is never lit, and so needs no basis images.
std::shared_ptr<const PreparedModel> PrepareUnlit(Model model);

/// Needs no OpenGL.
std::shared_ptr<const PreparedModel> Prepare(Model model, const PrepareOptions& options = {});

}  // namespace gnomon::render
