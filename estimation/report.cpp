#include "estimation/report.h"

#include "estimation/uncertainty.h"

namespace gnomon {

void DescribeLight(const SceneState& scene, Estimate& estimate) {
  if (!scene.HasLight()) return;
  if (scene.voted_at)
    estimate.age = std::chrono::round<std::chrono::milliseconds>(scene.age - *scene.voted_at);
  estimate.status = estimate.age && *estimate.age <= std::max(kReport.measured_for, scene.analysis_interval)
                        ? LightStatus::kMeasured
                        : LightStatus::kTracked;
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
  if (scene.MayBeInShade()) {
    estimate.warnings.push_back({Warning::Kind::kGroundInShade,
                                 "Nothing casts a shadow although the sky is blue. The ground in view may be "
                                 "in shade while the sun shines elsewhere."});
  }
  AddDoubts(DoubtsOf(scene), estimate);
}

}  // namespace gnomon
