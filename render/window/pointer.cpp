#include "render/window/pointer.h"

#include "render/planes/prepared_model.h"

namespace gnomon::render {
namespace {

constexpr int kLeftButton = 0;
constexpr float kTurnDegAPixel = 0.5F;
constexpr float kOrbitDegAPixel = 0.3F;
constexpr float kFactorANotch = 1.1F;

/// Towards the horizon a pixel is any distance; a drag stops at this many times the eye's height.
constexpr float kFarthestDrag = 100;

/// The nearest model whose box a pixel's ray meets.
std::optional<std::size_t> ModelAt(const View& view, const Eigen::Vector2f& pixel, const ViewerState& state) {
  std::optional<std::size_t> nearest;
  float least = std::numeric_limits<float>::infinity();
  for (std::size_t i = 0; i < state.staged.scene.models.size(); ++i) {
    const StagedModel staged = state.staged.Staged(i);
    const Eigen::Affine3f model_from_world =
        staged.placement.WorldFromModel(state.take->shot.ground_normal).inverse();
    const Eigen::Array3f ray = model_from_world.linear() * view.Ray(pixel.x(), pixel.y());
    const Eigen::Array3f low = (staged.model->bounds.min() - model_from_world * view.eye).array() / ray;
    const Eigen::Array3f high = (staged.model->bounds.max() - model_from_world * view.eye).array() / ray;
    const float entry = low.min(high).maxCoeff();
    // A stand-in is often large, and yields to the models behind it.
    const float rank = state.staged.scene.models[i].role == Role::kStandIn ? 1e6F * entry : entry;
    if (entry > 0 && entry <= low.max(high).minCoeff() && rank < least) {
      least = rank;
      nearest = i;
    }
  }
  return nearest;
}

/// The world from the frame in which the selection is placed.
Eigen::Affine3f WorldFromParent(const ViewerState& state) {
  if (!state.selected_part) return Eigen::Affine3f::Identity();
  return state.staged.Staged(state.selected).placement.WorldFromModel(state.take->shot.ground_normal);
}

}  // namespace

void Pointer::Move(const Eigen::Vector2f& pointer, ViewerState& state) {
  const Eigen::Vector2f step = pointer - std::exchange(last_, pointer);
  if (drag_ == Drag::kTurn) state.Turn(-kTurnDegAPixel * step.x());
  if (drag_ == Drag::kOrbit)
    state.director.orbit->Turn(kOrbitDegAPixel * step.x(), -kOrbitDegAPixel * step.y());
  if (drag_ != Drag::kMove || !viewport_->view) return;
  const View& view = *viewport_->view;
  const Eigen::Vector2f foot = viewport_->pane.PixelAt(pointer) + grip_;
  const std::optional<Eigen::Vector3f> ground =
      view.GroundAt(foot.x(), foot.y(), state.take->shot.ground_normal);
  if (ground && (*ground - view.eye).norm() < kFarthestDrag * view.eye.z() &&
      ground->norm() < kFarthestPlaceM) {
    state.placement().at = (WorldFromParent(state).inverse() * *ground).head<2>();
  }
}

bool Pointer::Handle(const InputEvent& event, const Viewport& main, const Viewport& miniature,
                     ViewerState& state) {
  using Kind = InputEvent::Kind;
  if (event.kind == Kind::kMove) {
    Move(event.pointer, state);
    return is_dragging();
  }
  drag_ = Drag::kNone;
  viewport_ = miniature.view && miniature.pane.Contains(event.pointer) ? &miniature : &main;
  if (event.kind == Kind::kRelease || !viewport_->view) return true;

  const View& view = *viewport_->view;
  const Eigen::Vector2f pixel = viewport_->pane.PixelAt(event.pointer);
  const std::optional<std::size_t> model = ModelAt(view, pixel, state);
  const bool can_orbit = state.director.orbit && viewport_ == &main;
  if (model && std::exchange(state.selected, *model) != *model) state.selected_part.reset();
  last_ = event.pointer;
  if (event.kind == Kind::kScroll) {
    const float factor = std::pow(kFactorANotch, event.scroll);
    if (model) state.Enlarge(factor);
    if (!model && can_orbit) state.director.orbit->Zoom(1 / factor);
  } else if (model) {
    drag_ = event.code == kLeftButton ? Drag::kMove : Drag::kTurn;
    const Eigen::Vector2f& at = state.placement().at;
    const Eigen::Vector3f foot =
        Placement{.at = (WorldFromParent(state) * Eigen::Vector3f(at.x(), at.y(), 0)).head<2>()}
            .WorldFromModel(state.take->shot.ground_normal)
            .translation();
    grip_ = view.Homogeneous(foot - view.eye).hnormalized() - pixel;
  } else if (can_orbit) {
    drag_ = Drag::kOrbit;
  }
  return true;
}

}  // namespace gnomon::render
