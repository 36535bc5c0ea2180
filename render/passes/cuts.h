#pragma once

#include "render/passes/actor.h"
#include "render/passes/fragment_lists.h"

// Constructive solid geometry, sample by sample: every surface of every operand goes into the sample's list
// of fragments, and a walk along that list finds where the ray first enters the result.

namespace gnomon::render {

/// Brings the actor's `cut_surface` up to date for `view`. `depth` is any depth texture, and is left alone.
void ResolveCutInView(gl::Device& device, FragmentLists& lists, const View& view, gl::Texture& depth,
                      Actor& actor);

/// Draws the depth of the actor's sun map, which is `side` texels wide.
void ResolveCutFromSun(gl::Device& device, FragmentLists& lists, int side, Actor& actor);

}  // namespace gnomon::render
