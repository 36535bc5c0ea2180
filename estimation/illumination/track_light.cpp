#include "estimation/stages.h"

namespace gnomon {
namespace {

/// Casts rays from one cell of the sunlit ground, drawn at random.
void ProbeGround(SceneState& scene) {
  constexpr int kDraws = 8;
  for (int draw = 0; draw < kDraws; ++draw) {
    const cv::Point cell{scene.random.uniform(0, scene.grid.cells().width),
                         scene.random.uniform(0, scene.grid.cells().height)};
    if (scene.albedos(cell).lighting != Lighting::kLit || scene.surfaces(cell).kind != SurfaceKind::kGround)
      continue;
    if (const std::optional<AmbientTerms> ambient = scene.still_ambient.At(cell, scene.Around()))
      scene.ground.AddProbe(*ambient);
    return;
  }
}

/// Follows the sky's share by its readings, and returns the least of their errors.
float FollowShare(IlluminationFilter& filter, std::span<const ShareReading> readings, Seconds interval) {
  float surprise = 0;
  float least_error = std::numeric_limits<float>::infinity();
  for (const ShareReading& reading : readings) {
    surprise = std::max(surprise, filter.Surprise(reading.measurement));
    least_error = std::min(least_error, reading.error);
  }
  // What surprises is a cloud. Where readings differ on it, the poorer takes the difference as its bias.
  filter.Loosen(RowsOf(Quantity::kSkyShare), surprise);
  const float hours = HoursOf(interval);
  for (const ShareReading& reading : readings) {
    filter.Loosen(RowsOf(reading.bias), surprise * (Square(reading.error) - Square(least_error)) +
                                            Square(kTracking.drift_per_error * reading.error) * hours);
  }
  for (const ShareReading& reading : readings) filter.Update(reading.measurement, interval);
  return least_error;
}

}  // namespace

void TrackLight(SceneState& scene, FrameContext& context) {
  const Difference difference = scene.DifferenceOf(context);
  scene.picture = Summarise(scene.background);
  scene.filter.Predict(context.interval);
  scene.still_ambient.Advance(scene.age, context.interval);
  if (scene.HasGeometry()) ProbeGround(scene);
  scene.ground.Read(difference, scene.albedos, context.mover_distance);
  scene.filter.Update(scene.ground.Measure(), context.interval);

  std::vector<ShareReading> readings;
  const GroundLight light = scene.Light();
  scene.sky_in_view = scene.night ? std::nullopt
                                  : scene.sky.Observe(difference, scene.surfaces,
                                                      light.irradiance[1] * light.sky_share[1] / (2 * kPi));
  for (const std::optional<ShareReading>& reading :
       {scene.shade.Read(difference, scene.albedos, scene.surfaces, context.mover_distance,
                         scene.Expected(Quantity::kShadeBias)),
        scene.sky_in_view ? scene.sky.Read(difference, *scene.sky_in_view, scene.Expected(Quantity::kSkyBias))
                          : std::nullopt}) {
    if (!reading) continue;
    // It was read against the ground, which does not get all of the sky.
    readings.emplace_back(*reading).measurement.value += scene.ground.openness_log();
  }
  const Rgb before_log = scene.filter.Mean(Quantity::kSkyShare);
  const float error = FollowShare(scene.filter, readings, context.interval);
  const Rgb after_log = scene.filter.Mean(Quantity::kSkyShare);
  scene.tracked_log += after_log - before_log;
  scene.ground.FollowCloud(before_log.min(0).exp(), after_log.min(0).exp());

  const bool is_followed = error <= kTracking.sky_error;
  context.picture_change_log =
      scene.picture_change.Follow(std::log(scene.ground.level()[1]), !is_followed, scene.picture.contrast_log,
                                  scene.tracked_log[1], context.interval);
  if (readings.empty()) {
    scene.filter.Loosen(RowsOf(Quantity::kSkyShare),
                        kFilter.variance_per_change * context.picture_change_log);
  } else {
    scene.filter.Loosen(UnwitnessedShare(),
                        kTracking.lasting_share * Square(error) * context.picture_change_log);
  }
}

}  // namespace gnomon
