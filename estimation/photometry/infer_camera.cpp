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
  const cv::Mat3b before =
      std::exchange(camera.last_still_picture, context.warp.IsIdentity() ? context.frame.left : cv::Mat3b());
  if (before.empty() || camera.last_still_picture.empty()) return;
  const auto share = ToFloat(context.interval / SweepAt(scene.age, kNoise.sweep));
  noise.Add(before, context.frame.left, scene.grid, context.mover_distance,
            camera.noise_sweep.Next(scene.grid.cells().height, std::min(share, 0.5F)));
}

/// Takes up another response or glare, and carries the light over to it.
void Adopt(SceneState& scene, ResponseTable table, const cv::Mat3b& picture) {
  table.SetGlare(scene.Glare(), picture);
  const GroundLight seen{scene.ground.Radiance(), scene.Light().sky_share};
  const GroundLight revised = seen.Reread(scene.background.response(), table);
  scene.background.response() = std::move(table);
  // The ground's colour changes, not the light's.
  const Rgb gain = Rgb::Constant(revised.irradiance[1] / seen.irradiance[1]);
  scene.ground.Scale(gain);
  scene.filter.Shift(Quantity::kIrradiance, gain.log());
  const Rgb share_log = (revised.sky_share / seen.sky_share).log();
  scene.filter.Shift(Quantity::kSkyShare, share_log);
  scene.filter.Shift(Quantity::kSkyBias, -share_log);  // The sky in view is bright, and hardly changes.
  scene.tracked_log += share_log;
}

void ReviseCurve(SceneState& scene, CurveEstimator& curve, const cv::Mat3b& picture, Seconds interval) {
  const ShadeLevels levels = ShadeLevelsOf(scene);
  const double elevation_deg = scene.SunElevationDeg();
  if (scene.filter.Deviation(Quantity::kSkyShare) < kCurve.most_share_deviation_log &&
      scene.Light().sky_share[1] < kCurve.clear_sky_share && elevation_deg > kSun.lowest_trusted_sun_deg)
    curve.ObserveClearSky(levels, ToFloat(std::sin(Radians(elevation_deg))), interval);
  if (!curve.Revise(levels.sunlit)) return;
  Adopt(scene, ResponseTable(curve.response()), picture);
  // All that was learned in linear light is learned again.
  scene.albedos = AlbedoMap(scene.grid);
  scene.sky.Forget();
  scene.walls = WallMeasurement(scene.grid);
}

void ReviseGlare(SceneState& scene, GlareEstimator& glare, const cv::Mat3b& picture, Seconds interval) {
  const ResponseTable& table = scene.background.response();
  const float before = glare.glare();
  glare.Observe(picture, scene.rig.ignore, table, table.Linear(ShadeLevelsOf(scene).shaded), scene.age,
                interval);
  if (glare.glare() != before) Adopt(scene, table, picture);
}

}  // namespace

void InferCamera(SceneState& scene, const FrameContext& context) {
  CameraState& camera = scene.camera;
  const cv::Mat3b& picture = context.frame.left;
  scene.background.response().SetGlare(scene.Glare(), picture);
  if (camera.curve) ReadNoise(scene, context, camera.curve->noise());
  const Seconds interval = scene.age - camera.revised_at;
  if (interval < SweepAt(scene.age, kCurve.revision_interval) * 0.6) return;
  camera.revised_at = scene.age;
  if (camera.curve) ReviseCurve(scene, *camera.curve, picture, interval);
  if (camera.glare && !scene.night) ReviseGlare(scene, *camera.glare, picture, interval);
}

}  // namespace gnomon
