#pragma once

#include <chrono>
#include <optional>

#include "service/pipeline/pipeline.h"

namespace gnomon {

/// A saved scene that waits for the camera to show its view. Only a usable picture by daylight counts against
/// it, so it outlasts a start at night, or with the camera blinded.
class PendingScene {
 public:
  explicit PendingScene(LearnedScene scene) : scene_(std::move(scene)) {}

  /// Call it before each frame is processed. True if the pipeline has taken up the scene.
  bool TryToResume(Pipeline& pipeline, Frame& frame);

  /// Takes each estimate that was made without the scene. True once the camera plainly shows another view.
  bool IsRefutedBy(const Estimate& estimate);

 private:
  LearnedScene scene_;
  std::optional<std::chrono::nanoseconds> last_try_;
  std::optional<std::chrono::nanoseconds> clear_since_;
};

}  // namespace gnomon
