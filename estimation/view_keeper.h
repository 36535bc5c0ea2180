#pragma once

#include <memory>

#include "estimation/scene_state.h"

namespace gnomon {

/// Finds the scene that a frame shows. It carries the scene along as the camera turns, starts a new one when
/// the camera has settled on another view, and keeps the old one, which returns when a parked lorry leaves.
class ViewKeeper {
 public:
  explicit ViewKeeper(Rig rig) : rig_(std::move(rig)) {}

  /// Where the view of `scene()` lies in the frame. Nothing while the view is changing.
  std::optional<Warp> Recognise(const Frame& frame);

  void Adopt(std::unique_ptr<SceneState> scene) { scene_ = std::move(scene); }

  /// Null before the first frame.
  SceneState* scene() const { return scene_.get(); }

 private:
  struct NewView {
    Stabilizer stabilizer;
    std::chrono::nanoseconds since;
  };

  bool SettlesOnNewView(const Frame& frame);
  void StartNewScene(const Frame& frame);

  Rig rig_;
  std::unique_ptr<SceneState> scene_;
  std::unique_ptr<SceneState> earlier_;
  std::chrono::nanoseconds earlier_sought_at_{};
  std::optional<NewView> new_view_;
};

}  // namespace gnomon
