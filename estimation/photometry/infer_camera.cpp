#include "estimation/stages.h"

namespace gnomon {
namespace {

ShadeLevels ShadeLevelsOf(const SceneState& scene) {
  const ResponseTable& table = scene.background.response();
  const Rgb sunlit = scene.ground.Radiance();
  const Rgb shaded = sunlit * (scene.HasLight() ? scene.Light().sky_share : Rgb::Ones());
  return {table.Levels(sunlit)[1], table.Levels(shaded)[1],
          table.veil()[1] / (table.veil()[1] + shaded[1] + 1e-6F)};
}

void ReadNoise(SceneState& scene, const FrameContext& context, NoiseProfile& noise) {
  CameraState& camera = scene.camera;
  const cv::Mat3b before = std::exchange(camera.last_still_picture,
                                         context.sway_px == cv::Point2f() ? context.frame.left : cv::Mat3b());
  if (before.empty() || camera.last_still_picture.empty()) return;
  const auto share = ToFloat(context.interval / SweepAt(scene.age, kNoise.sweep));
  noise.Add(before, context.frame.left, scene.grid, context.mover_distance,
            camera.noise_sweep.Next(scene.grid.cells().height, std::min(share, 0.5F)));
}

/// Carries the light over to another curve. All that was learned in linear light is learned again.
void AdoptCurve(SceneState& scene, const Response& response, const cv::Mat3b& picture) {
  const ResponseTable before = std::exchange(scene.background.response(), ResponseTable(response));
  scene.background.response().SetGlare(scene.Glare(), picture);
  const GroundLight seen{scene.ground.Radiance(), scene.Light().sky_share};
  const GroundLight revised = seen.Reread(before, scene.background.response());
  // The ground's colour changes, not the light's.
  const Rgb gain = Rgb::Constant(revised.irradiance[1] / seen.irradiance[1]);
  scene.ground.Scale(gain);
  scene.filter.Shift(Quantity::kIrradiance, gain.log());
  const Rgb share_log = (revised.sky_share / seen.sky_share).log();
  scene.filter.Shift(Quantity::kSkyShare, share_log);
  scene.tracked_log += share_log;
  scene.albedos = AlbedoMap(scene.grid);
  scene.sky.Forget();
  scene.walls = WallMeasurement(scene.grid);
}

}  // namespace

void InferCamera(SceneState& scene, const FrameContext& context) {
  CameraState& camera = scene.camera;
  const cv::Mat3b& picture = context.frame.left;
  if (camera.curve) ReadNoise(scene, context, camera.curve->noise());
  const Seconds interval = scene.age - camera.revised_at;
  if (interval >= SweepAt(scene.age, kCurve.revision_interval) * 0.6) {
    camera.revised_at = scene.age;
    const ShadeLevels levels = ShadeLevelsOf(scene);
    if (camera.curve) {
      const double elevation_deg = scene.SunElevationDeg();
      if (scene.filter.Deviation(Quantity::kSkyShare) < kCurve.most_share_deviation_log &&
          scene.Light().sky_share[1] < kCurve.clear_sky_share && elevation_deg > kSun.lowest_trusted_sun_deg)
        camera.curve->ObserveClearSky(levels, ToFloat(std::sin(Radians(elevation_deg))), interval);
      if (camera.curve->Revise(levels)) AdoptCurve(scene, camera.curve->response(), picture);
    }
    const ResponseTable& table = scene.background.response();
    if (camera.glare && !scene.night)
      camera.glare->Observe(picture, scene.rig.ignore, table, table.Linear(levels.shaded), scene.age,
                            interval);
  }
  scene.background.response().SetGlare(scene.Glare(), picture);
}

}  // namespace gnomon
