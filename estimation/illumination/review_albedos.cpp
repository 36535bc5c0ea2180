#include "estimation/stages.h"

namespace gnomon {

void ReviewAlbedos(SceneState& scene, const FrameContext& context) {
  const std::optional<Surroundings> around =
      scene.HasGeometry() ? std::optional(scene.Around()) : std::nullopt;
  const ReviewBasis basis{
      .light = {scene.ground.level(), scene.HasLight() ? scene.Light().sky_share : Rgb::Ones()},
      .shade_share = scene.Expected(Quantity::kShadeBias).sky_share,
      .typical_lit = scene.shadow_look.typical_lit(),
      .sun = scene.SunInGround().value_or(Eigen::Vector3f::Zero()),
      .daylight = scene.daylight,
      .ambient = [&](cv::Point cell) {
        return around ? scene.still_ambient.At(cell, *around) : AmbientTerms();
      }};
  // While the light changes, the background lags behind it.
  if (scene.picture_change.IsUnderWay() && !IsYoung(scene.age)) return;
  const float revised =
      scene.albedos.Review(scene.background, scene.surfaces, basis,
                           ToFloat(context.interval / SweepAt(scene.age, kAlbedo.review_sweep)));
  scene.ground.ReadMean(
      scene.DifferenceOf(context), scene.albedos, scene.pose.view(),
      std::max(revised, BlendFactor(context.interval, SweepAt(scene.age, kAlbedo.mean_time_constant))));
}

}  // namespace gnomon
