#include "estimation/illumination/scale.h"

namespace gnomon {
namespace {

/// Under a lower sun, too many walls are in the shade of others.
constexpr float kLowestWitnessedSunDeg = 12;
constexpr float kDoubtWhenAllClipped = 0.1F;
constexpr float kDoubtOfChangedGround = 0.04F;

float SunUp(const LightScene& scene) {
  return scene.sun_in_ground ? std::max(scene.sun_in_ground->z(), kLeastSunUp) : 1;
}

/// Daylight on level ground is neutral; the same light on a slope is not.
Rgb LevelOverGround(const LightScene& scene, const Rgb& sky_share) {
  const float sun_on_level =
      scene.sun_in_ground ? std::max(kLeastSunUp, std::sin(ToFloat(Radians(scene.sun_elevation_deg)))) : 1;
  return sky_share + (1 - sky_share) * (sun_on_level / SunUp(scene));
}

}  // namespace

LightScale::LightScale(const Rig& rig, const Grid& grid, const Surfaces& surfaces, const AlbedoMap& albedos)
    : ground_albedo_(rig.ground_albedo),
      reference_patch_(rig.reference_patch),
      grid_(grid),
      surfaces_(surfaces),
      albedos_(albedos),
      ground_mean_(grid),
      walls_(grid),
      ground_reflectance_(Rgb::Constant(rig.ground_albedo / kPi)) {}

float LightScale::Uncertainty() const {
  return kDoubtWhenAllClipped * clipped_share_ + (walls_.GroundIsAsLearned() ? 0 : kDoubtOfChangedGround);
}

std::optional<Rgb> LightScale::ReferenceIrradiance(const Background& background,
                                                   const ScaleBasis& basis) const {
  if (!reference_patch_) return std::nullopt;
  const cv::Rect& region = reference_patch_->region;
  const Background::Patch seen = background.Look(region);
  const Lighting lighting = albedos_(grid_.CellOf((region.tl() + region.br()) / 2)).lighting;
  // A dark card looks like shade, so only geometry and a known albedo can say that it is.
  const bool in_shade = surfaces_(grid_.CellOf(region.tl())).sun_hidden ||
                        (!basis.settling && (lighting == Lighting::kShade || lighting == Lighting::kOdd));
  if (seen.clipped.any() || (in_shade && !basis.overcast)) return std::nullopt;
  return kPi * seen.mean.max(1e-5F) / Rgb(reference_patch_->albedo.data());
}

void LightScale::Check(const Difference& difference, const LightScene& scene, const ScaleBasis& basis,
                       float step_s) {
  const std::optional<GroundMean::Result> ground =
      ground_mean_.Measure(difference.tone, difference.background, albedos_, scene.view);
  if (!ground) return;
  const Rgb& tracked = basis.light.irradiance;
  ground_reflectance_ = ground->radiance / tracked;
  clipped_share_ = ground->clipped_share;

  const Rgb level_over_ground = LevelOverGround(scene, basis.light.sky_share);
  const Rgb unit = tracked * walls_.correction();
  const Rgb assumed =
      kPi * ground->radiance[1] / ground_albedo_ * level_over_ground[1] / level_over_ground / unit;
  const std::optional<Rgb> referenced = ReferenceIrradiance(difference.background, basis);

  if (basis.settling) {
    anchor_.Set(referenced ? Rgb(*referenced / unit) : assumed, basis.clear ? scene.sun_elevation_deg : 0);
    return;
  }
  if (scene.night) return;
  if (basis.clear && basis.ground_is_in_sun && scene.sun_in_ground &&
      scene.sun_elevation_deg > kLowestWitnessedSunDeg) {
    const SunAndSky light =
        GroundLight{tracked * anchor_.factor(), basis.light.sky_share}.Split(SunUp(scene));
    if (anchor_.IsOutdatedBy(scene.sun_elevation_deg)) walls_.Forget();
    walls_.Observe(difference.background, surfaces_, light, *scene.sun_in_ground, ground->radiance, step_s);
  }
  if (referenced) {
    anchor_.Measure(*referenced / (tracked * walls_.correction()), step_s);
  } else if (basis.clear && walls_.GroundIsAsLearned() && !reference_patch_) {
    anchor_.Renew(assumed, scene.sun_elevation_deg, step_s);
  }
}

}  // namespace gnomon
