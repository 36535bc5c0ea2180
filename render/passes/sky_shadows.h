#pragma once

#include <span>

#include "render/passes/actor.h"

namespace gnomon::render {

/// Sums an actor's basis images with its `weights`, into its ground and atlas textures. Its sun map and
/// `real_sun` must be up to date.
void SumBasisImages(gl::Device& device, const Daylight& light, Actor& actor);

/// Fills `kept` with the share of its ambient light that each real pixel in `area` keeps. `real` sets the
/// uniforms of real.glsl.
void DrawSkyShadows(gl::Device& device, const View& view, const cv::Rect& area,
                    std::span<Actor* const> actors, const std::function<void(gl::Program&)>& real,
                    gl::Texture& kept);

}  // namespace gnomon::render
