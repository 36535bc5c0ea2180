#include <fmt/core.h>

#include "estimation/report.h"

namespace gnomon {
namespace {

/// Whether the shadows say day, and the clock still says night.
bool IsDayByNight(const SceneState& scene) { return scene.sun.IsNight() && !scene.night; }

/// Of a normal distribution, nine tenths lie within this many deviations.
constexpr double kNineTenths = 1.645;
/// From these deviations on, a model visibly stands or is lit askew.
constexpr double kGuessedHeightLog = 0.25;
constexpr double kGuessedTiltDeg = 6;
constexpr double kGuessedSunDeg = 30;

void DescribeGeometryDoubt(const SceneState& scene, Estimate& estimate) {
  const CameraDeviations camera = scene.pose.deviations();
  const SkyAngles sun = scene.sun.Deviation();
  if (!scene.pose.likeliest_view()) return;
  estimate.geometry_uncertainty = {.focal_length = ToFloat(std::exp(kNineTenths * camera.focal_log)),
                                   .height = ToFloat(std::exp(kNineTenths * camera.height_log)),
                                   .tilt_deg = ToFloat(kNineTenths * camera.tilt_deg),
                                   .sun_azimuth_deg = ToFloat(std::min(180.0, kNineTenths * sun.azimuth_deg)),
                                   .sun_elevation_deg = ToFloat(kNineTenths * sun.elevation_deg)};
  if (!scene.HasLight()) return;
  const auto warn = [&](const char* sentence) {
    estimate.warnings.push_back({Warning::Kind::kGeometryGuessed, sentence});
  };
  if (!scene.overcast && estimate.pose.heading_deg && sun.azimuth_deg > kGuessedSunDeg) {
    warn(
        "No moving shadow has clearly shown where the sun stands, so its direction is a guess. The rig can "
        "state it as sun.azimuth and sun.elevation.");
  }
  if (camera.tilt_deg > kGuessedTiltDeg) {
    warn(
        "Too little in view shows the camera's tilt, so it is a guess. The rig can state pose.pitch and "
        "camera.fx.");
  } else if (camera.height_log > kGuessedHeightLog) {
    warn(
        "Too little in view shows the scene's scale, so sizes are a guess. The rig can state pose.height, "
        "scene.heights or scene.distances.");
  }
}

}  // namespace

std::optional<SunAndSky> SunAndSkyOf(const SceneState& scene) {
  if (!scene.HasLight() || IsDayByNight(scene)) return std::nullopt;
  return scene.Light().Split(scene.SunInGround().value_or(DirectionInWorld(scene.sun.LikeliestSun())).z());
}

void DescribePlace(const SceneState& scene, const Warp& warp, Estimate& estimate) {
  const bool has_almanac = scene.sun.SunInWorld().has_value();
  if (has_almanac || scene.HasLight()) estimate.sun_direction = scene.sun.LikeliestSun();
  estimate.pose = scene.pose.pose();
  estimate.pose.heading_deg = scene.sun.Heading();
  if (!estimate.pose.heading_deg && (!has_almanac || (!scene.background.has_depth() && scene.HasLight())))
    estimate.pose.heading_deg = scene.sun.LikeliestHeading();
  if (const std::optional<SolvedCamera>& solved = scene.pose.solved(); solved && !scene.rig.intrinsics)
    estimate.focal_length_px = solved->intrinsics.fx;
  // The pose is that of this frame, so that virtual things stay where they stand.
  if (const std::optional<Intrinsics>& lens = scene.pose.intrinsics(); lens && !warp.IsIdentity())
    estimate.pose = Turned(estimate.pose, TurnOf(warp, *lens, scene.rig.size).frame_from_view);
  scene.sun.AddWarnings(estimate.warnings);
  DescribeGeometryDoubt(scene, estimate);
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
