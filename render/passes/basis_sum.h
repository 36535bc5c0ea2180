#pragma once

#include "render/passes/actor.h"

namespace gnomon::render {

/// Sums an actor's basis images with its `weights`, into its ground and atlas textures. The nearest others of
/// `all` hide sky from it. Its sun map, `real_sun` and `irradiance_map`, and all weights, must be up to date.
void SumBasisImages(gl::Device& device, const Daylight& light, std::span<Actor* const> all, Actor& actor);

/// Sets the uniforms of ground_plane.glsl.
gl::Program& SetGroundPlane(gl::Program& program, const GroundShadowingPlane& plane);

/// Sets those of balls.glsl.
gl::Program& SetBalls(gl::Program& program, std::span<const Eigen::Vector4f> balls, const AmbientCube& lost);

}  // namespace gnomon::render
