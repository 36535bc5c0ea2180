#include "estimation/shadows/still_shadows.h"
#include "estimation/stages.h"

namespace gnomon {
namespace {

/// Movers tell the weather and the light better, so still shadows stand in only where those have not.
bool NeedsStillShadows(const SceneState& scene) {
  const bool sun_may_shine = !scene.sun.SunInWorld() || scene.SunElevationDeg() > kSun.lowest_shadow_sun_deg;
  return sun_may_shine && scene.picture.looks_daylit && scene.weather.verdict() != Verdict::kNoSun &&
         !scene.weather.Contests(true) && !scene.picture_change.IsUnderWay() &&
         (!scene.voted_at || scene.filter.Deviation(Quantity::kSkyShare) > kStill.deviation_by_look_log);
}

/// An even choice of the edges, as voters. With depth, what casts a shadow also hides sky from it.
std::vector<ShadowSample> SamplesOf(std::span<const ShadowEdge> edges, SceneState& scene, bool has_geometry) {
  std::vector<ShadowSample> samples;
  const size_t stride = has_geometry ? edges.size() / kStill.most_traced + 1 : 1;
  for (size_t i = 0; i < edges.size(); i += stride) {
    const StillEdge& edge = edges[i].edge;
    ShadowSample sample{.shadow_over_lit = edge.ratio_log.exp(),
                        .weight = Rgb::Constant(edges[i].agreement * std::sqrt(edge.length)),
                        .before = {},
                        .after = {},
                        .lit_radiance = edge.bright,
                        .pixel = edge.dark_pixel};
    if (has_geometry) {
      sample.before = scene.still_ambient.Trace(scene.grid.CellOf(edge.bright_pixel), scene.Around());
      sample.after = scene.still_ambient.Trace(scene.grid.CellOf(edge.dark_pixel), scene.Around());
    }
    samples.push_back(sample);
  }
  return samples;
}

}  // namespace

bool MeasureStillShadows(SceneState& scene) {
  if (scene.age < scene.still_shadows_due || !NeedsStillShadows(scene)) return false;
  const Seconds interval = std::clamp(scene.age, kStill.shortest_interval, kStill.longest_interval);
  scene.still_shadows_due = scene.age + interval;
  const bool has_geometry = scene.HasGeometry() && scene.SunInGround();
  const std::vector<ShadowEdge> edges = (has_geometry ? FindShadowEdgesByGeometry : FindShadowEdgesByLook)(
      scene.background, scene.surfaces, scene.grid);
  if (edges.empty()) return false;

  const Eigen::Matrix<float, 3, 4> shares = scene.Shape().Shares();
  Rgb share_log = Rgb::Zero();
  Rgb lit_log = Rgb::Zero();
  Rgb weights = Rgb::Constant(1e-9F);
  for (const ShadowSample& sample : SamplesOf(edges, scene, has_geometry)) {
    // Rays are few, and one that meets a bright wall must not count for much.
    const Rgb share = sample.SkyShare(shares).max(sample.shadow_over_lit / 2).min(sample.shadow_over_lit * 2);
    share_log += sample.weight * share.min(kFilter.sunny_share).log();
    lit_log += sample.weight * sample.lit_radiance.log();
    weights += sample.weight;
  }
  const Measurement share{
      RowsOf(Quantity::kSkyShare), share_log / weights,
      Rgb::Constant(has_geometry ? kStill.deviation_by_geometry_log : kStill.deviation_by_look_log),
      kStill.correlation_time};
  scene.filter.Loosen(UnwitnessedShare(), scene.filter.Surprise(share));
  scene.filter.Update(share, interval);
  scene.overcast =
      scene.overcast && scene.filter.Mean(Quantity::kSkyShare).minCoeff() > std::log(kFilter.sunny_share);
  if (!scene.voted_at) scene.shadow_look.Recall((lit_log / weights).exp() / scene.ground.level());
  return true;
}

}  // namespace gnomon
