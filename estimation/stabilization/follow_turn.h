#pragma once

#include "estimation/scene_state.h"

namespace gnomon {

/// Makes a frame's view the scene's, after the camera has turned by `warp`. The light and the weather stay;
/// the still picture and the geometry are carried over, and what is known cell by cell is learned again from
/// them.
void FollowTurn(SceneState& scene, const Frame& frame, const Warp& warp);

}  // namespace gnomon
