#pragma once

#include "render/passes/actor.h"

namespace gnomon::render {

/// Sums an actor's basis images with its `weights`, into its ground and atlas textures. Its sun map,
/// `real_sun` and `irradiance_map` must be up to date.
void SumBasisImages(gl::Device& device, const Daylight& light, Actor& actor);

/// Sets the uniforms of ground_plane.glsl.
gl::Program& SetGroundPlane(gl::Program& program, const GroundShadowingPlane& plane);

}  // namespace gnomon::render
