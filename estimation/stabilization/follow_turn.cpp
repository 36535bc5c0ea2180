#include "estimation/stabilization/follow_turn.h"

#include "estimation/stages.h"

namespace gnomon {
namespace {

void TurnGeometry(SceneState& scene, const Warp& warp) {
  const cv::Size size = scene.rig.size;
  if (!scene.rig.intrinsics) {
    // The turn's angle rests on the lens, which the turn itself shows best.
    const FocalByTurn focal = FocalOf(warp, size);
    scene.calibration.ObserveFocal(focal.focal_px, focal.deviation_log);
    SolveSingleCamera(scene);
  }
  const std::optional<Intrinsics> lens = scene.pose.intrinsics();
  if (!lens) return;
  const Eigen::Matrix3f new_from_old = TurnOf(warp, *lens, size).frame_from_view;
  scene.sun.Turn(scene.pose.Turn(new_from_old));
  scene.calibration.Turn(warp.matrix(), scene.pose.stated(), scene.pose.solved());
  scene.tracks.Turn(warp.matrix(), size);
}

void RelearnCells(SceneState& scene, const Frame& frame) {
  scene.surfaces = Surfaces(scene.grid, scene.rig.ignore);
  scene.still_ambient = StillAmbientTerms(scene.grid);
  scene.albedos = AlbedoMap(scene.grid);
  scene.shade = {};
  scene.sky.Forget();
  scene.walls = WallMeasurement(scene.grid);
  scene.camera.last_still_picture.release();

  const std::optional<GroundCamera>& view = scene.pose.view();
  scene.surfaces.Survey(view, scene.background, 1);
  if (const std::optional<Eigen::Vector3f> sun = scene.SunInGround(); view && sun)
    scene.surfaces.TraceSun(*view, *sun, 1);
  // Other ground has another mean albedo, but the same light.
  const Rgb before = scene.ground.StatedIrradiance();
  scene.picture_change.Restart();
  ReviewAlbedos(scene, FrameContext(frame, Warp()));
  scene.filter.Shift(Quantity::kAlbedoGain, (scene.ground.StatedIrradiance() / before).log());
}

}  // namespace

void FollowTurn(SceneState& scene, const Frame& frame, const Warp& warp) {
  TurnGeometry(scene, warp);
  scene.background.Turn(warp, frame, scene.rig.ignore, scene.age);
  scene.stabilizer.Rebase(scene.background.plane(1));
  scene.turned_at = scene.age;
  RelearnCells(scene, frame);
}

}  // namespace gnomon
