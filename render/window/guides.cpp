#include "render/window/guides.h"

#include "render/planes/prepared_model.h"
#include "render/window/lines.h"

namespace gnomon::render {
namespace {

const cv::Scalar kGridColour(230, 230, 230);
const cv::Scalar kOutlineColour(255, 200, 0);
const cv::Scalar kSelectedColour(0, 220, 255);

void DrawBox(const View& view, const Eigen::AlignedBox3f& box, const Eigen::Affine3f& world_from_box,
             bool is_selected, cv::Mat3b& picture) {
  const std::array corners = Corners(box, world_from_box);
  for (std::size_t i = 0; i < corners.size(); ++i) {
    for (const std::size_t axis : {1U, 2U, 4U}) {
      if ((i & axis) == 0)
        DrawLine(view, corners[i], corners[i | axis], is_selected ? kSelectedColour : kOutlineColour,
                 picture);
    }
  }
}

/// Squares of 1 m around the selected model, or of 10 m and more where those would be too small to see.
void DrawGrid(const Shot& shot, const Eigen::Vector2f& around, cv::Mat3b& picture) {
  constexpr int kSquaresEachWay = 12;
  constexpr float kLeastSquarePx = 8;
  const auto on_ground = [&](const Eigen::Vector2f& at) -> Eigen::Vector3f {
    return Placement{.at = at}.WorldFromModel(shot.ground_normal).translation();
  };
  const float least_m = kLeastSquarePx * (on_ground(around) - shot.view.eye).norm() / shot.view.fx;
  const float side_m = std::pow(10.0F, std::max(std::ceil(std::log10(least_m)), 0.0F));
  const Eigen::Vector2f middle = (around / side_m).array().round() * side_m;
  cv::Mat3b lined = picture.clone();
  for (int i = -kSquaresEachWay; i <= kSquaresEachWay; ++i) {
    for (const int axis : {0, 1}) {
      const Eigen::Vector2f across = middle + Eigen::Vector2f::Unit(axis) * (static_cast<float>(i) * side_m);
      const Eigen::Vector2f along = Eigen::Vector2f::Unit(1 - axis) * (kSquaresEachWay * side_m);
      DrawLine(shot.view, on_ground(across - along), on_ground(across + along), kGridColour, lined);
    }
  }
  cv::addWeighted(picture, 0.5, lined, 0.5, 0, picture);
}

}  // namespace

void DrawGuides(const Shot& shot, const ViewerState& state, cv::Mat3b& picture) {
  const std::vector<SceneModel>& entries = state.staged.scene.models;
  if (state.shows_grid) DrawGrid(shot, entries[state.selected].placement.at, picture);
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const StagedModel staged = state.staged.Staged(i);
    const Eigen::Affine3f world_from_model = staged.placement.WorldFromModel(shot.ground_normal);
    if (entries[i].role == Role::kStandIn)
      DrawBox(shot.view, staged.model->bounds, world_from_model, i == state.selected, picture);
    if (i != state.selected || !state.selected_part) continue;
    const SceneModel& part = entries[i].parts[*state.selected_part];
    const Eigen::Vector3f size = part.primitive ? part.primitive->size : Eigen::Vector3f::Constant(0.1F);
    const Eigen::Vector3f low(-size.x() / 2, -size.y() / 2,
                              entries[i].role == Role::kExcavation ? -size.z() : 0);
    DrawBox(shot.view, {low, low + size},
            world_from_model * part.placement.WorldFromModel(Eigen::Vector3f::UnitZ()), true, picture);
  }
}

}  // namespace gnomon::render
