#pragma once

#include "render/passes/sun_shadows.h"
#include "render/stage.h"

namespace gnomon::render {

/// Sets the uniforms of spot.glsl.
inline gl::Program& SetSpot(gl::Program& program, const SpotLight& spot) {
  const Eigen::Vector3f axis = spot.target - spot.position;
  const auto half_cone = static_cast<float>(Radians(spot.cone_deg / 2));
  return program.Set("spot_position", spot.position)
      .Set("spot_axis", Eigen::Vector3f(axis.normalized()))
      .Set("spot_cosines", Eigen::Vector2f(std::cos(half_cone), std::cos(0.8F * half_cone)))
      .Set("spot_intensity", Rgb(spot.irradiance * axis.squaredNorm()));
}

/// Marks the receivers that the lamp reaches past the casters with 1 in `lit`.
inline void DrawSpotShadows(gl::Device& device, const Receiving& receiving, std::span<Actor* const> casters,
                            const SpotLight& spot, gl::Texture& lit) {
  std::vector<Actor*> whole;
  for (Actor* actor : casters) {
    if (actor->is_cut()) continue;
    whole.push_back(actor);
    actor->spot_volume.Aim((actor->world_from_model.inverse() * spot.position).homogeneous());
  }
  DrawShadowVolumes(device, receiving, receiving.view.Whole(), whole, spot.position.homogeneous(), lit);
}

}  // namespace gnomon::render
