#include "render/app/set_up_shot.h"

namespace gnomon::render {

Shot SetUpShot(Shot shot, const CameraOptions& camera, StagedScene& staged, std::optional<Orbit>& orbit) {
  if (shot.picture.empty()) {
    staged.PlaceInRow(Eigen::Vector2f::Zero(), DirectionInWorld({camera.heading_deg + 90, 0}).head<2>());
    if (!orbit) orbit.emplace(camera, staged.Bounds());
    shot.view = orbit->view();
    return shot;
  }
  constexpr float kRowShare = 0.75F;       // Of the picture's height, from its top.
  constexpr float kFallbackDistanceM = 8;  // Where that row is above the horizon.
  const View& view = shot.view;
  const Eigen::Vector3f ahead =
      view.GroundAt(view.cx, kRowShare * static_cast<float>(view.size.height), shot.ground_normal)
          .value_or(view.eye + kFallbackDistanceM * view.Ray(view.cx, view.cy));
  staged.PlaceInRow(ahead.head<2>(), view.world_from_camera.col(0).head<2>().normalized());
  staged.WarnOnceOfUnseenModels(shot);
  return shot;
}

}  // namespace gnomon::render
