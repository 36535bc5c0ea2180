#include "estimation/illumination/measurements/priors.h"
#include "estimation/illumination/measurements/sky_shape.h"
#include "estimation/stages.h"

namespace gnomon {
namespace {

/// Shadows and their absence overrule what the still scene has shown.
void MeasureShare(IlluminationFilter& filter, const Measurement& share, Seconds interval) {
  filter.Loosen(UnwitnessedShare(), filter.Surprise(share));
  filter.Update(share, interval);
}

void ShowGlare(SceneState& scene, const FrameContext& context, std::span<const ShadowSample> samples,
               const Rgb& elected) {
  const Eigen::Matrix<float, 3, 4> shares = scene.Shape().Shares();
  std::vector<ShadedPoint> points;
  for (const ShadowSample& sample : samples)
    points.push_back(
        {sample.lit_radiance, (sample.SkyShare(shares).max(1e-6F) / elected).log(), sample.weight});
  scene.camera.glare.value().AddShadows(
      points, elected, scene.background.response().MeanLight(context.frame.left), context.Glance());
}

void Vote(SceneState& scene, const FrameContext& context) {
  const std::optional<Surroundings> around =
      scene.HasGeometry() ? std::optional(scene.Around()) : std::nullopt;
  const Seconds pool_age = scene.votes.Age(scene.watched);
  const std::vector<ShadowSample> samples =
      DrawSamples(scene.DifferenceOf(context),
                  {context.labelling.value(), scene.albedos, scene.age, scene.ground.level(), context.casters,
                   around ? &*around : nullptr},
                  static_cast<size_t>(kVoting.samples_per_second * context.Glance().count() *
                                      (IsYoung(pool_age) ? 2 : 1)),
                  scene.still_ambient, scene.random);
  if (samples.size() < kVoting.fewest_samples) return scene.shadow_look.Miss(context.Glance());
  const LightHistory now = scene.History();
  scene.votes.Add(samples, now);
  std::optional<Measurement> share = scene.votes.Count(scene.Shape(), now);
  // The segmenter sees no shadow as faint as that, so such votes are in error.
  if (!share || (!around && share->value[1] > std::log(kFilter.clear_share))) return;
  // A young pool is soon replaced, and its errors with it.
  const auto shorten = [&](Measurement& measurement) {
    measurement.correlation_time =
        measurement.correlation_time.value() *
        std::min(1.0, std::pow((pool_age + context.Glance()) / kVoting.maturity, 2));
  };
  shorten(*share);
  MeasureShare(scene.filter, *share, context.Glance());
  scene.voted_at = scene.age;
  const Rgb elected = share->value.exp().min(1);
  scene.shadow_look.Learn(samples, elected, scene.ground.level(),
                          BlendFactor(context.Glance(), SweepAt(pool_age, kVoting.correlation_time)));
  if (scene.camera.glare) ShowGlare(scene, context, samples, elected);
  if (!around) return;
  // The sky in view tells its shape or the ground's albedo, not both.
  Measurement shape = MeasureSkyShape(scene.filter.Mean(Quantity::kGlows), scene.votes.ballots(), now,
                                      {around->light.irradiance, elected},
                                      scene.rig.ground_albedo ? scene.BrightnessOfSky() : std::nullopt);
  shorten(shape);
  scene.filter.Update(shape, context.Glance());
}

}  // namespace

void MeasureShadows(SceneState& scene, const FrameContext& context) {
  // A daylit picture by a clock that says night is judged by its shadows, as on any day.
  const bool doubts_clock = scene.picture.looks_daylit && scene.sun.MayBeDayByNight();
  const bool sun_is_down =
      !doubts_clock && scene.sun.SunInWorld() && scene.SunElevationDeg() < kSun.lowest_shining_sun_deg;
  scene.weather.Add(sun_is_down ? SunEvidence() : context.labelling.value().evidence, context.interval,
                    context.picture_change_log);
  if (context.vehicle_evidence) scene.vehicle_evidence = context.vehicle_evidence;
  const Verdict verdict = sun_is_down ? Verdict::kNoSun : scene.weather.verdict();
  scene.night = scene.sun.IsNight() && verdict == Verdict::kNoSun;
  scene.watched += context.Glance();

  if (sun_is_down) {
    scene.sky.Forget();
    scene.albedos.ForgetShade();
  }
  // While the light changes, the background lags behind it.
  if (verdict == Verdict::kSun && context.shadows_can_vote && !scene.picture_change.IsUnderWay())
    Vote(scene, context);
  // No cloud takes more than the whole sun.
  const bool is_past_overcast = scene.HasLight() && scene.filter.Mean(Quantity::kSkyShare).minCoeff() > 0;
  if (verdict == Verdict::kNoSun || is_past_overcast) MeasureShare(scene.filter, NoSun(), context.interval);
  if (!sun_is_down && scene.HasLight() && scene.weather.Contests(!scene.overcast))
    scene.filter.Loosen(UnwitnessedShare(), ToFloat(context.interval / kFilter.contested_doubt));

  const float least_share_log = scene.filter.Mean(Quantity::kSkyShare).minCoeff();
  scene.overcast =
      scene.HasLight() && (scene.overcast ? least_share_log + scene.filter.Deviation(Quantity::kSkyShare) >
                                                std::log(kFilter.sunny_share)
                                          : least_share_log > std::log(kFilter.overcast_share));
}

}  // namespace gnomon
