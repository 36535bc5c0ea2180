#include <opencv2/imgproc.hpp>

#include "estimation/shadows/depth_labeller.h"
#include "estimation/shadows/segmenter.h"
#include "estimation/shadows/shadow_reach.h"
#include "estimation/stages.h"

namespace gnomon {
namespace {

/// Clears the busy cells that are not joined to a mover's. What darkened there may be a reflection, a cloud's
/// shadow, still shade as the sun returns, or a bright mover that the background held.
void KeepCellsNearMovers(const Grid& grid, Labelling& labelling) {
  cv::Mat reach;
  cv::dilate(labelling.busy_cells, reach, cv::Mat());
  cv::Mat1i& groups = labelling.groups;
  labelling.group_count = cv::connectedComponents(reach, groups);
  std::vector<std::uint8_t> has_mover(static_cast<size_t>(labelling.group_count));
  for (const cv::Point pixel : labelling.movers)
    has_mover[static_cast<size_t>(groups(grid.CellOf(pixel)))] = 255;
  for (size_t i = 0; i < grid.CellCount(); ++i)
    labelling.busy_cells[0][i] &= has_mover[static_cast<size_t>(groups[0][i])];
}

/// Counts the candidates that are deeply darkened with daylight's shift to blue, which hiding an overcast sky
/// cannot give.
float CountBlueShadow(const Difference& difference, const Labelling& labelling) {
  return ToFloat(std::ranges::count_if(labelling.candidates, [&](cv::Point pixel) {
    return labelling.labels.Has(pixel, kDeep) &&
           difference.LogNoise(pixel) <= kLabelling.most_tint_noise_log &&
           ShadowTint().FitsClosely(difference.LogRatio(pixel), 0);
  }));
}

/// Whether the casters' shadows lie where the believed sun puts them, or nowhere.
SunEvidence FitCasters(const SceneState& scene, const GroundCamera& view, FrameContext& context,
                       const Labelling& labelling, Segmenter& segmenter) {
  CasterBuilder(scene.grid)
      .Build(scene.DifferenceOf(context), labelling.labels, labelling.movers, view, context.casters);
  if (context.casters.casters.empty()) return {};
  const ShadowFit& fit = context.shadow_fit.emplace(scene.grid, labelling.labels, scene.albedos.open_cells(),
                                                    view, context.casters);
  // Without a sun to go by, any direction says whether there are casters enough to judge.
  const std::optional<Eigen::Vector3f> sun = scene.SunInGround();
  const bool has_sun = sun && sun->z() > kLeastSunUp;
  const Coverage coverage = fit.Align(
      has_sun ? *sun : DirectionInWorld({180, std::max(30.0, scene.SunElevationDeg())}), context.casters);
  if (!has_sun) context.casters.Clear();
  if (std::ranges::any_of(context.casters.casters,
                          [&](const Caster& caster) { return context.casters.IsVehicle(caster); })) {
    // The ground beside a vehicle is dark in any weather, and only its look tells which.
    const bool is_fresh = scene.vehicle_evidence &&
                          scene.age - scene.vehicle_evidence->seen_at < kTiming.busiest_analysis_interval;
    context.vehicle_evidence =
        is_fresh ? scene.vehicle_evidence
                 : TimedEvidence{segmenter.Label(scene.DifferenceOf(context), scene.rig.ignore).evidence,
                                 scene.age};
    const SunEvidence& by_look = context.vehicle_evidence.value().evidence;
    context.darkness_may_be_contact = by_look.log_odds < kWeather.sun_log_odds;
    if (context.darkness_may_be_contact) return by_look;
  }
  if (coverage.points < kSun.fewest_points) return {};
  if (has_sun && coverage.DarkShare() > kSun.present_dark_share) {
    fit.FitToHulls(*sun, context.casters);
    return {kWeather.shadow_found, 1};
  }
  // A shadow that is missing here but was found elsewhere speaks against the rig, not against the sun.
  if (scene.sun_observed || (has_sun && coverage.DarkShare() > kSun.absent_dark_share)) return {};
  const float blue = CountBlueShadow(scene.DifferenceOf(context), labelling);
  if (blue > kLabelling.blue_shadow_share * ToFloat(labelling.movers.size())) return {};
  return {kWeather.shadow_missing, 1};
}

void LabelByGeometry(const SceneState& scene, const GroundCamera& view, FrameContext& context,
                     Segmenter& segmenter) {
  const Difference difference = scene.DifferenceOf(context);
  const ShadowTint tint = scene.Tint();
  Labelling& labelling = context.labelling.emplace(LabelByDepth(difference, tint, scene.rig.ignore));
  KeepCellsNearMovers(scene.grid, labelling);
  labelling.evidence = FitCasters(scene, view, context, labelling, segmenter);
  context.shadows_can_vote = labelling.evidence.log_odds > 0 && !context.darkness_may_be_contact;
  // Without a sun, what darkens beside a mover is only the sky that it hides.
  if (scene.night || labelling.evidence.log_odds < 0 || (scene.overcast && !context.shadows_can_vote)) return;

  const ShadowReach reach(context.casters, scene.SunInGround().value_or(Eigen::Vector3f::UnitZ()));
  const auto reach_of = [&](cv::Point cell) {
    const Surface& surface = scene.surfaces(cell);
    if (surface.disparity_px == 0 ||
        !reach.Includes(view.PointAt(scene.grid.CentreOf(cell), surface.disparity_px)))
      return Reach::kOutOfReach;
    return surface.kind == SurfaceKind::kStanding && !surface.sun_hidden ? Reach::kOnWall : Reach::kOnGround;
  };
  AcceptShadows(difference, tint, reach_of, labelling);
}

void LabelByLook(const SceneState& scene, FrameContext& context, Segmenter& segmenter) {
  Labelling& labelling =
      context.labelling.emplace(segmenter.Label(scene.DifferenceOf(context), scene.rig.ignore));
  KeepCellsNearMovers(scene.grid, labelling);
  context.shadows_can_vote = labelling.evidence.log_odds > 0;
  if (scene.night || scene.weather.verdict() == Verdict::kNoSun) return;
  for (const cv::Point pixel : labelling.candidates) {
    if (labelling.busy_cells(scene.grid.CellOf(pixel)) == 0) continue;
    labelling.labels.Add(pixel, kShadow);
    labelling.shadows.push_back(pixel);
  }
}

}  // namespace

void LabelPixels(const SceneState& scene, FrameContext& context, Segmenter& segmenter) {
  if (scene.HasGeometry()) {
    LabelByGeometry(scene, scene.pose.view().value(), context, segmenter);
  } else {
    LabelByLook(scene, context, segmenter);
  }
  cv::distanceTransform(~context.labelling.value().busy_cells, context.mover_distance, cv::DIST_L1,
                        cv::DIST_MASK_3, CV_8U);
}

}  // namespace gnomon
