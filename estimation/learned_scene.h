#pragma once

#include "estimation/estimator.h"
#include "estimation/scene_state.h"

// A scene over a restart.

namespace gnomon {

/// Nothing while the light is unknown, or at night.
std::optional<LearnedScene> Remember(const SceneState& scene);

/// Takes up what was saved, in a scene that has started from the saved picture. `now` is the next frame's
/// time.
void Recall(const LearnedScene& saved, const Moment& now, SceneState& scene);

}  // namespace gnomon
