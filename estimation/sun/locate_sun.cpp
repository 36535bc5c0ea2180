#include "estimation/geometry/solver_options.h"
#include "estimation/stages.h"
#include "estimation/sun/vehicle_shadows.h"

namespace gnomon {
namespace {

/// Whether the people among the tracks show the sun better than the vehicles.
bool PeopleShowTheSun(std::span<const Track> tracks) {
  float lead = 0;
  for (const Track& track : tracks) {
    if (std::ranges::any_of(track, &Figure::HasShadow))
      lead += track[0].kind == Figure::Kind::kPerson ? kFigure.vehicles_per_person : -1;
  }
  return lead >= 0;
}

void ObserveTips(SceneState& scene, std::span<const Figure> figures, const GroundCamera& view) {
  for (const Figure& figure : figures) {
    if (const std::optional<Eigen::Vector2f> shadow = ShadowPerHeight(figure, view))
      scene.sun.ObserveTip(SunThatCasts(*shadow), scene.picture.looks_daylit);
  }
}

/// A single camera takes its ground as level.
void ObserveWithoutDepth(SceneState& scene, const FrameContext& context, const GroundCamera& view) {
  // What was observed through another camera no longer holds.
  const bool starts_over = std::exchange(scene.sun_needs_review, false);
  if (starts_over) scene.sun.StartOver(scene.pose.deviations());
  const std::vector<Track> tracks = scene.tracks.Tracks();
  if (PeopleShowTheSun(tracks)) {
    if (!starts_over) return ObserveTips(scene, context.figures, view);
    for (const Track& track : tracks) ObserveTips(scene, track, view);
  } else if (starts_over ||
             scene.age - scene.vehicles_read_at > SweepAt(scene.age, kFigure.shadow_life / 8) / 4) {
    scene.vehicles_read_at = scene.age;
    if (const std::optional<SkyAngles> sun = SunByVehicles(tracks, view, scene.sun.TrustedElevationDeg()))
      scene.sun.ObserveRoughly(*sun, kFigure.vehicle_sun_deviation_deg);
  }
}

}  // namespace

void LocateSun(SceneState& scene, FrameContext& context) {
  const std::optional<GroundCamera>& view = scene.pose.likeliest_view();
  const bool is_open = !scene.night && (scene.weather.verdict() == Verdict::kOpen || !scene.HasLight());
  const bool is_unsettled =
      scene.sun.IsUnsettled() || is_open || scene.sun_needs_review || !scene.sun.SunInLevel();
  if (!view ||
      scene.age - scene.sun_observed_at < (is_unsettled ? kSun.unsettled_interval : kSun.settled_interval))
    return;

  if (context.shadow_fit && !context.darkness_may_be_contact) {
    scene.sun_observed =
        scene.sun.Observe(*context.shadow_fit, scene.pose.LevelFromGround(), scene.picture.looks_daylit);
    if (scene.sun_observed && !context.shadows_can_vote)
      context.labelling.value().evidence = {kWeather.shadow_elsewhere, 1};
  } else if (!scene.HasGeometry() && scene.weather.verdict() == Verdict::kSun &&
             (context.shadows_can_vote || scene.sun_needs_review)) {
    ObserveWithoutDepth(scene, context, *view);
  } else {
    return;
  }
  scene.sun_observed_at = scene.age;
}

}  // namespace gnomon
