#include "estimation/report.h"

namespace gnomon {

void DescribeLight(const SceneState& scene, Estimate& estimate) {
  if (!scene.HasLight()) return;
  if (scene.voted_at)
    estimate.age = std::chrono::round<std::chrono::milliseconds>(scene.age - *scene.voted_at);
  estimate.status =
      estimate.age && *estimate.age <= kReport.measured_for ? LightStatus::kMeasured : LightStatus::kTracked;
  if (scene.overcast) estimate.status = scene.night ? LightStatus::kNight : LightStatus::kOvercast;

  estimate.shadow = scene.Light().sky_share;
  estimate.light = SunAndSkyOf(scene);
  if (estimate.light && estimate.sun_direction) {
    estimate.shadow = estimate.light->sky / estimate.light->OnLevelGround(std::max(
                                                kLeastSunUp, DirectionInWorld(*estimate.sun_direction).z()));
    estimate.sky_shape = scene.overcast ? SkyShape() : scene.Shape();
    estimate.ground_radiance = scene.ground.Radiance();
  }

  if (scene.ground.clipped_share() > kReport.overexposed_share) {
    estimate.warnings.push_back({Warning::Kind::kOverexposed,
                                 "Much of the sunlit ground is clipped, so the light's strength is "
                                 "extrapolated. Shorten the exposure."});
  }
  const bool may_be_in_shade =
      estimate.status == LightStatus::kOvercast && scene.sky_in_view && scene.sky_in_view->IsClearBlue();
  if (may_be_in_shade) {
    estimate.warnings.push_back({Warning::Kind::kGroundInShade,
                                 "Nothing casts a shadow although the sky is blue. The ground in view may be "
                                 "in shade while the sun shines elsewhere."});
  }
  const bool sun_may_be_elsewhere =
      may_be_in_shade || (estimate.light && !scene.overcast && scene.sun.IsDisputed());
  const float deviation_log = std::hypot(scene.filter.Deviation(Quantity::kSkyShare),
                                         kReport.all_clipped_deviation_log * scene.ground.clipped_share(),
                                         sun_may_be_elsewhere ? kReport.unseen_sun_deviation_log : 0.0F);
  estimate.confidence = 1 / (1 + Square(deviation_log / kFilter.half_confidence_log));
}

}  // namespace gnomon
