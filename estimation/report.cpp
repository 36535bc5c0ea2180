#include "estimation/report.h"

#include <fmt/core.h>

namespace gnomon {
namespace {

/// Whether the shadows say day, and the clock still says night.
bool IsDayByNight(const SceneState& scene) { return scene.sun.IsNight() && !scene.night; }

}  // namespace

std::optional<SunAndSky> SunAndSkyOf(const SceneState& scene) {
  const std::optional<SkyAngles> angles = scene.sun.SunInWorld();
  if (!angles || !scene.HasLight() || IsDayByNight(scene)) return std::nullopt;
  return scene.Light().Split(scene.SunInGround().value_or(DirectionInWorld(*angles)).z());
}

void DescribePlace(const SceneState& scene, cv::Point2f sway_px, Estimate& estimate) {
  estimate.sun_direction = scene.sun.SunInWorld();
  estimate.pose = scene.pose.pose();
  estimate.pose.heading_deg = scene.sun.Heading();
  if (const std::optional<Intrinsics>& lens = scene.rig.intrinsics;
      lens && sway_px != cv::Point2f() && estimate.pose.pitch_deg) {
    // The pose is that of this frame, so that virtual things sway with the picture.
    const double turn_deg =
        Degrees(sway_px.x / lens->fx) / std::max(0.3, std::cos(Radians(*estimate.pose.pitch_deg)));
    if (estimate.pose.heading_deg)
      estimate.pose.heading_deg = WrapAzimuth(*estimate.pose.heading_deg - turn_deg);
    *estimate.pose.pitch_deg += Degrees(sway_px.y / lens->fy);
  }
  scene.sun.AddWarnings(estimate.warnings);
  if (IsDayByNight(scene) && scene.weather.verdict() == Verdict::kSun) {
    estimate.warnings.push_back({Warning::Kind::kClockContradicted,
                                 "Things cast sun shadows although the clock says night. Check the clock's "
                                 "zone, and the sign of site.longitude."});
  }
  if (const std::optional<double> height_m = scene.pose.ContradictingHeight()) {
    estimate.warnings.push_back(
        {Warning::Kind::kHeightContradicted,
         fmt::format(
             "The disparity puts the camera {:.1f} m above the ground, not {:.1f} m. Check pose.height, the "
             "baseline and the calibration's unit.",
             *height_m, estimate.pose.height_m.value_or(0))});
  }
  if (scene.background.has_depth() && !scene.pose.view()) {
    estimate.warnings.push_back(
        {Warning::Kind::kNoGround,
         "No ground plane shows in the disparity. Aim the camera lower, or give its pose in the rig."});
  }
}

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
