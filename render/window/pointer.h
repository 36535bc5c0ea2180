#pragma once

#include "render/window/pane.h"
#include "render/window/viewer_state.h"
#include "render/window/window.h"

namespace gnomon::render {

/// A pane, and the camera of the picture in it.
struct Viewport {
  Pane pane;
  std::optional<View> view;  ///< Absent while it shows no models.
};

/// Turns the mouse's events into moves of the models and the orbit.
class Pointer {
 public:
  /// Returns whether anything changed.
  bool Handle(const InputEvent& event, const Viewport& main, const Viewport& miniature, ViewerState& state);

  bool is_dragging() const { return drag_ != Drag::kNone; }

 private:
  enum class Drag { kNone, kMove, kTurn, kOrbit };

  void Move(const Eigen::Vector2f& pointer, ViewerState& state);

  Drag drag_ = Drag::kNone;
  const Viewport* viewport_ = nullptr;
  Eigen::Vector2f last_ = Eigen::Vector2f::Zero();
  Eigen::Vector2f grip_ = Eigen::Vector2f::Zero();  ///< From the pointer to the model's foot, in pixels.
};

}  // namespace gnomon::render
