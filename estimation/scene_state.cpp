#include "estimation/scene_state.h"

#include "estimation/photometry/vignetting.h"

namespace gnomon {

SceneState::SceneState(Rig stated, const cv::Mat3b& first, const DisparityMap& disparity)
    : rig(std::move(stated)),
      grid(first.size()),
      background(ResponseTable(rig.response), grid, first, disparity),
      stabilizer(background.plane(1), rig.intrinsics),
      exposure_meter(grid),
      camera(rig),
      picture(Summarise(background)),
      pose(rig),
      calibration(rig),
      surfaces(grid, rig.ignore),
      sun(rig),
      still_ambient(grid),
      albedos(grid),
      ground(grid, rig.ground_albedo.value_or(kAlbedo.usual), rig.vignetting),
      sky(grid),
      walls(grid) {}

std::optional<Eigen::Vector3f> SceneState::SunInGround() const {
  const std::optional<Eigen::Vector3f> in_level = sun.SunInLevel();
  if (!in_level) return std::nullopt;
  return pose.LevelFromGround().transpose() * *in_level;
}

double SceneState::SunElevationDeg() const { return sun.LikeliestSun().elevation_deg; }

GroundLight SceneState::Light() const {
  return {filter.Mean(Quantity::kIrradiance).max(-12).min(12).exp(),
          overcast ? Rgb::Ones() : Rgb(filter.Mean(Quantity::kSkyShare).exp().max(1e-3F).min(1))};
}

GroundLight SceneState::Expected(Quantity bias) const {
  return {ground.level(), filter.Mean(ShareAsSeenWith(bias)).max(-9).min(9).exp()};
}

SkyShape SceneState::Shape() const { return ShapeOf(filter.Mean(Quantity::kGlows), Light().sky_share); }

ShadowTint SceneState::Tint() const {
  return HasLight() && !overcast ? shadow_look.Tint(Light().sky_share) : ShadowTint();
}

std::optional<SkyBrightness> SceneState::BrightnessOfSky() const {
  const std::optional<GroundCamera>& view = pose.view();
  if (!sky_in_view || !view) return std::nullopt;
  SkyParts parts = SkyParts::Zero();
  const float falloff = MeanFalloff(rig.vignetting, grid, sky_in_view->cells);
  for (const cv::Point cell : sky_in_view->cells)
    parts += sky_quadrature.Radiances(view->Ray(grid.CentreOf(cell)).normalized());
  return SkyBrightness{sky_in_view->radiance[1] / falloff, parts / ToFloat(sky_in_view->cells.size())};
}

Surroundings SceneState::Around() const {
  return {pose.view().value(), surfaces, background, sky_quadrature, Light(), ground.Radiance()};
}

}  // namespace gnomon
