#include "estimation/stages.h"

namespace gnomon {

bool SolveSingleCamera(SceneState& scene) {
  if (scene.background.has_depth()) return false;
  const std::optional<SolvedCamera> solved =
      scene.calibration.Update(scene.background, scene.tracks, scene.sun.AlmanacSun(), scene.age);
  if (!solved) return false;
  scene.pose.Adopt(*solved);
  scene.figures_read = 0;
  return true;
}

void FollowFigures(SceneState& scene, FrameContext& context) {
  const std::optional<GroundCamera>& view = scene.pose.likeliest_view();
  if (scene.background.has_depth() || !view || scene.night) return;
  std::vector<Figure> figures =
      FindFigures(scene.grid, context.labelling.value(), context.shadows_can_vote, *view);
  context.shows_person = std::ranges::count(figures, Figure::Kind::kPerson, &Figure::kind) > 0;
  scene.tracks.Add(std::move(figures), scene.age);
}

void SurveyGeometry(SceneState& scene, const FrameContext& context) {
  const bool had_view = scene.pose.view().has_value();
  const bool is_solved_anew = SolveSingleCamera(scene);
  if (!scene.analysed_at ||
      scene.age - scene.ground_fitted_at > SweepAt(scene.age, kGeometry.ground_fit_interval)) {
    scene.pose.Update(scene.background.disparity_px());
    scene.ground_fitted_at = scene.age;
  }
  const std::optional<GroundCamera>& view = scene.pose.view();
  const auto share_of = [&](Seconds sweep) { return ToFloat(context.interval / SweepAt(scene.age, sweep)); };
  const bool is_first = !scene.analysed_at || had_view != view.has_value() || is_solved_anew;
  scene.surfaces.Survey(view, scene.background, is_first ? 1 : share_of(kGeometry.survey_sweep));

  const std::optional<Eigen::Vector3f> sun = scene.SunInGround();
  if (!view || !sun) return;
  scene.surfaces.TraceSun(*view, *sun, share_of(kGeometry.sun_sweep));
  if (sun->z() > 0) scene.sky_quadrature.AimAt(*sun);
}

}  // namespace gnomon
