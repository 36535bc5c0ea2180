#include "estimation/geometry/solver_options.h"
#include "estimation/stages.h"
#include "estimation/sun/figure_shadows.h"

namespace gnomon {
namespace {

/// A single camera takes its ground as level.
void ObserveWithoutDepth(SceneState& scene, const GroundCamera& view) {
  const Verdict verdict = scene.weather.verdict();
  const bool is_new_camera = scene.figures_read == 0;
  if (verdict == Verdict::kNoSun || scene.night || scene.figures_read == scene.tracks.kept_count() ||
      (!is_new_camera &&
       scene.age - scene.sun_observed_at < std::min(scene.age / 5, kFigure.longest_sun_interval)))
    return;
  scene.figures_read = scene.tracks.kept_count();
  scene.sun_observed_at = scene.age;

  const std::vector<Track> tracks = scene.tracks.Tracks();
  const CameraDeviations camera = scene.pose.deviations();
  const auto fit = [&](std::optional<double> elevation_deg) {
    std::optional<SunByFigures> sun = FitSunToFigures(tracks, view, elevation_deg);
    if (sun) {
      sun->deviation = {std::hypot(sun->deviation.azimuth_deg, camera.sun_azimuth_deg),
                        std::hypot(sun->deviation.elevation_deg, camera.sun_elevation_deg)};
    }
    return sun;
  };
  std::optional<SunByFigures> sun = fit(std::nullopt);
  if (!sun) return;
  // Shadows too faint for a verdict still show a direction, but must not overturn one.
  if (sun->is_clear && verdict == Verdict::kSun &&
      scene.sun.Check(sun->angles, sun->deviation, scene.picture.looks_daylit))
    return;
  if (const std::optional<double> elevation_deg = scene.sun.TrustedElevationDeg()) sun = fit(elevation_deg);
  if (sun) scene.sun.FillIn(sun->angles, sun->deviation);
}

}  // namespace

void LocateSun(SceneState& scene, FrameContext& context) {
  const std::optional<GroundCamera>& view = scene.pose.likeliest_view();
  if (view && !scene.background.has_depth()) return ObserveWithoutDepth(scene, *view);
  const bool is_open = !scene.night && (scene.weather.verdict() == Verdict::kOpen || !scene.HasLight());
  const Seconds interval =
      scene.sun.IsUnsettled() || is_open ? kSun.unsettled_interval : kSun.settled_interval;
  if (!context.shadow_fit || context.darkness_may_be_contact || scene.age - scene.sun_observed_at < interval)
    return;

  scene.sun_observed_at = scene.age;
  scene.sun_observed =
      scene.sun.Observe(*context.shadow_fit, scene.pose.LevelFromGround(), scene.picture.looks_daylit);
  if (scene.sun_observed && !context.shadows_can_vote)
    context.labelling.value().evidence = {kWeather.shadow_elsewhere, 1};
}

}  // namespace gnomon
