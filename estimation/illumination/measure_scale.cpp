#include "estimation/illumination/measurements/grey_card.h"
#include "estimation/illumination/measurements/priors.h"
#include "estimation/stages.h"

namespace gnomon {
namespace {

std::optional<Measurement> ReadWalls(SceneState& scene, const Eigen::Vector3f& sun, Seconds interval) {
  const Rgb share = scene.Light().sky_share;
  const bool ground_is_in_sun = scene.voted_at && scene.age - *scene.voted_at < kWall.shadow_proof;
  if (!ground_is_in_sun || scene.ground.agreeing_share() < kWall.least_even_ground ||
      share[1] > kFilter.clear_share || scene.SunElevationDeg() < kWall.lowest_sun_deg)
    return std::nullopt;
  return scene.walls.Read(scene.background, scene.surfaces,
                          GroundLight{scene.ground.StatedIrradiance(), share}.Split(sun.z()), sun,
                          scene.ground.Radiance(), interval);
}

void NarrowAlbedo(SceneState& scene, Seconds interval) {
  const std::optional<SkyBrightness> sky = scene.BrightnessOfSky();
  if (!sky || !scene.HasLight() || scene.sky_in_view->is_clipped) return;
  const SkyShape shape = scene.overcast ? SkyShape() : scene.Shape();
  const float irradiance =
      sky->radiance / (std::max(1e-3F, shape.Shares().row(1).dot(sky->parts)) * scene.Light().sky_share[1]);
  scene.albedo_prior.Observe(kPi * scene.ground.Radiance()[1] / irradiance,
                             BlendFactor(interval, SweepAt(scene.age, kAlbedo.by_sky_time_constant)));
  scene.ground.StateAlbedo(scene.albedo_prior.albedo());
}

}  // namespace

void MeasureScale(SceneState& scene, const FrameContext& context) {
  if (!scene.rig.ground_albedo && !scene.rig.reference_patch) NarrowAlbedo(scene, context.interval);
  // The review may have changed the ground's mean.
  scene.filter.Predict({});
  const auto update = [&](const std::optional<Measurement>& measurement) {
    if (measurement) scene.filter.Update(*measurement, context.interval);
  };
  update(scene.ground.Measure());
  update(StatedAlbedo());

  const std::optional<Eigen::Vector3f> sun = scene.SunInGround();
  const double elevation_deg = scene.SunElevationDeg();
  const float level_over_ground =
      sun ? std::max(kLeastSunUp, std::sin(ToFloat(Radians(elevation_deg)))) / std::max(kLeastSunUp, sun->z())
          : 1;
  if (elevation_deg < kSun.lowest_trusted_sun_deg) {
    const StateRows warmth = Eigen::Vector3d(1, 0, -1).asDiagonal() *
                             (RowsOf(Quantity::kAlbedoGain) - RowsOf(Quantity::kIrradiance));
    scene.filter.Loosen(warmth, Square(kFilter.dusk_colour_drift_log) * HoursOf(context.interval));
  }
  update(NeutralDaylight(scene.HasLight() ? scene.Light().sky_share : Rgb::Ones(), elevation_deg,
                         level_over_ground));

  if (scene.rig.reference_patch && !scene.turned_at) {
    update(MeasureGreyCard(*scene.rig.reference_patch, scene.DifferenceOf(context), scene.albedos,
                           scene.surfaces, scene.overcast, scene.rig.vignetting));
  } else if (sun && scene.HasGeometry()) {
    update(ReadWalls(scene, *sun, context.interval));
  }
}

}  // namespace gnomon
