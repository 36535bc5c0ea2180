#include <fmt/core.h>

#include "estimation/report.h"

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

}  // namespace gnomon
