#include "estimation/learned_scene.h"

#include "estimation/stages.h"

namespace gnomon {

std::optional<LearnedScene> Remember(const SceneState& scene) {
  if (!scene.HasLight() || scene.sun.IsNight()) return std::nullopt;
  // It is saved under the rig's response, since the curve is inferred anew.
  const GroundLight seen{scene.ground.Radiance(), scene.Light().sky_share};
  ResponseTable nominal(scene.rig.response);
  const cv::Mat3b picture = scene.background.Picture();
  nominal.SetGlare(scene.rig.glare.value_or(0), picture);
  const GroundLight reread =
      scene.camera.glare || scene.camera.curve ? seen.Reread(scene.background.response(), nominal) : seen;
  const GroundLight light{scene.Light().irradiance * reread.irradiance[1] / seen.irradiance[1],
                          reread.sky_share};
  // A sun that is a mere guess is saved as standing overhead.
  const bool knows_sun = scene.sun.SunInWorld() || scene.sun.SunInLevel();
  const SkyAngles sun = knows_sun ? scene.sun.LikeliestSun() : SkyAngles{0, 90};
  LearnedScene saved{.pose = scene.pose.pose(),
                     .picture = picture,
                     .disparity = scene.background.Disparity(),
                     .sun_direction = sun,
                     .light = light.Split(scene.SunInGround().value_or(DirectionInWorld(sun)).z()),
                     .sky_shape = scene.Shape(),
                     .camera = scene.pose.solved()};
  saved.pose.heading_deg = scene.sun.Heading();
  if (knows_sun && !scene.sun.SunInWorld()) saved.pose.heading_deg = scene.sun.LikeliestHeading();
  if (scene.turned_at) {
    PartialPose now = saved.pose;
    now.heading_deg = scene.sun.LikeliestHeading();
    saved.first_pose = Turned(now, scene.pose.view_from_first().transpose());
    if (!scene.sun.SunInWorld()) saved.pose.heading_deg = now.heading_deg;
    if (!saved.pose.heading_deg) saved.first_pose->heading_deg.reset();
  }
  return saved;
}

void Recall(const LearnedScene& saved, const Moment& now, SceneState& scene) {
  scene.sun.Advance(now);
  scene.background.response().SetGlare(scene.Glare(), saved.picture);
  if (saved.first_pose) {
    scene.turned_at = scene.age;
    scene.pose.RecallTurned(*saved.first_pose, saved.pose);
    scene.sun.Turn(saved.pose.heading_deg.value_or(0) - saved.first_pose->heading_deg.value_or(0));
    scene.calibration.Turn(cv::Matx33d::eye(), scene.pose.stated(), saved.camera);
  }
  if (saved.pose.heading_deg) scene.sun.Recall(*saved.pose.heading_deg, saved.sun_direction);
  if (saved.camera) {
    scene.calibration.Recall(*saved.camera);
    scene.pose.Adopt(*saved.camera);
  }
  scene.pose.Update(scene.background.disparity_px());
  const std::optional<GroundCamera>& view = scene.pose.view();
  scene.surfaces.Survey(view, scene.background, 1);
  const Eigen::Vector3f sun =
      scene.pose.LevelFromGround().transpose() *
      DirectionInWorld({saved.sun_direction.azimuth_deg - saved.pose.heading_deg.value_or(0),
                        saved.sun_direction.elevation_deg});
  if (saved.pose.heading_deg && view) {
    scene.surfaces.TraceSun(*view, sun, 1);
    scene.sky_quadrature.AimAt(sun);
  }

  const Rgb irradiance = saved.light.OnLevelGround(sun.z()).max(1e-4F);
  const Rgb share = (saved.light.sky / irradiance).max(1e-3F);
  const auto take = [&](Quantity quantity, const Eigen::Array3f& value, float deviation) {
    scene.filter.Update({RowsOf(quantity), value, Rgb::Constant(deviation), Seconds(1)},
                        std::chrono::hours(1));
  };
  take(Quantity::kSkyShare, share.log(), kFilter.saved_deviation_log);
  take(Quantity::kGlows, {saved.sky_shape.aureole[1], saved.sky_shape.horizon[1], saved.sky_shape.corona[1]},
       kSkyShape.deviation[0]);
  scene.overcast = share.minCoeff() > kFilter.overcast_share;

  // The saved picture is shown to the stages that learn the still scene, for as long as a scene is young: a
  // pass finds the shade, and the next ones its inside.
  FrameContext context(
      {.index = 0, .captured = now, .left = saved.picture, .right = {}, .disparity = saved.disparity}, {});
  context.interval = kTiming.quickest_sweep;
  context.mover_distance = cv::Mat1b(scene.grid.cells(), 255);
  for (; IsYoung(scene.age); scene.daylight = scene.age += context.interval) {
    scene.still_ambient.Advance(scene.age, context.interval);
    ReviewAlbedos(scene, context);
    scene.shadow_look.Recall(scene.ground.Radiance() / scene.ground.level());
    TrackLight(scene, context);
    take(Quantity::kIrradiance, irradiance.log(), kFilter.colour_deviation_log);
  }
}

}  // namespace gnomon
