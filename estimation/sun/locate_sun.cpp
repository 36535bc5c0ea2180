#include "estimation/stages.h"
#include "estimation/sun/shadow_tips.h"

namespace gnomon {
namespace {

void ObserveWithoutDepth(SceneState& scene, const FrameContext& context, const GroundCamera& view) {
  const Labelling& labelling = context.labelling.value();
  const Eigen::Matrix3f level_from_ground = scene.pose.LevelFromGround();
  for (const SkyAngles& sun : SunByShadowTips(scene.grid, labelling, view)) {
    scene.sun.ObserveTip(AnglesOf(level_from_ground * DirectionInWorld(sun)), scene.picture.looks_daylit);
  }
  if (!scene.sun.NeedsAzimuth()) return;
  // Vehicles and groups, as upright cut-outs, are good enough for a heading where there is none.
  Casters casters;
  CasterBuilder(scene.grid)
      .Build(scene.DifferenceOf(context), labelling.labels, labelling.movers, view, casters);
  scene.sun.ObserveAzimuth(ShadowFit(scene.grid, labelling.labels, scene.albedos.open_cells(), view, casters),
                           level_from_ground);
}

}  // namespace

void LocateSun(SceneState& scene, FrameContext& context) {
  const std::optional<GroundCamera>& view = scene.pose.view();
  const bool is_open = !scene.night && (scene.weather.verdict() == Verdict::kOpen || !scene.HasLight());
  const Seconds interval =
      scene.sun.IsUnsettled() || is_open ? kSun.unsettled_interval : kSun.settled_interval;
  if (!view || scene.age - scene.sun_observed_at < interval) return;

  if (context.shadow_fit && !context.darkness_may_be_contact) {
    scene.sun_observed =
        scene.sun.Observe(*context.shadow_fit, scene.pose.LevelFromGround(), scene.picture.looks_daylit);
    if (scene.sun_observed && !context.shadows_can_vote)
      context.labelling.value().evidence = {kWeather.shadow_elsewhere, 1};
  } else if (!scene.HasGeometry() && scene.weather.verdict() == Verdict::kSun && context.shadows_can_vote) {
    ObserveWithoutDepth(scene, context, *view);
  } else {
    return;
  }
  scene.sun_observed_at = scene.age;
}

}  // namespace gnomon
