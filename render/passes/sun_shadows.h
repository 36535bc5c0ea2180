#pragma once

#include <span>

#include "render/passes/cuts.h"

namespace gnomon::render {

/// The sun takes five seconds to move this far, which is a twenty-fifth of its own width.
inline constexpr auto kSunStepRadians = static_cast<float>(Radians(0.02));

/// The surfaces of one layer of the picture, on which shadows fall.
struct Receiving {
  View view;
  gl::Texture* depth;          ///< With a stencil. 0 where there is no surface.
  const gl::Texture* normals;  ///< In the world.
  bool is_virtual;             ///< The casters are among the receivers.
  float blur_px = 0;           ///< Of the real picture; see Look.
};

/// Redraws the actor's sun map and shadow volume if the sun has moved on it.
void FollowSun(gl::Device& device, FragmentLists& lists, const Eigen::Vector3f& sun_in_world, Actor& actor);

/// The pixels of `view` on which the actor's sun shadow can fall.
cv::Rect SunShadowArea(const View& view, const Eigen::Vector3f& sun_in_world, const Actor& actor);

/// Sets the uniforms of sun_map.glsl.
gl::Program& SetSunMap(gl::Program& program, const Actor& actor);

/// Marks the receivers within `area` that lie in a caster's shadow volume with 0 in `lit`, and the rest
/// with 1. `light` is a point with w = 1, for the actors' `spot_volume`, or a direction with w = 0.
void DrawShadowVolumes(gl::Device& device, const Receiving& receiving, const cv::Rect& area,
                       std::span<Actor* const> casters, const Eigen::Vector4f& light, gl::Texture& lit);

/// The sun's shadows: stencil volumes for closed models and shadow maps for the others, both with a penumbra.
class SunShadows {
 public:
  /// Returns a texture whose red is the share of the sun's disc that each receiver within `area` sees.
  const gl::Texture& Draw(gl::Device& device, const Receiving& receiving, const cv::Rect& area,
                          std::span<Actor* const> casters, const Eigen::Vector3f& sun_in_world);

 private:
  gl::Texture hard_{GL_R8, GL_LINEAR};
  gl::Texture by_maps_{GL_RGBA16F};
  gl::Texture soft_{GL_R8};
};

}  // namespace gnomon::render
