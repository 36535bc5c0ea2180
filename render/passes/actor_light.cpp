#include "render/passes/actor_light.h"

#include <algorithm>
#include <opencv2/core.hpp>

#include "render/planes/irradiance_map.h"
#include "render/real/real_shadows.h"
#include "render/real/surroundings.h"

namespace gnomon::render {
namespace {

/// A flat or sunken model looks at its surroundings from this share of its size above the ground.
constexpr float kLowestProbeShare = 0.05F;
/// Light that changes by this share moves a mid-grey by under one level.
constexpr float kUnseenLightShare = 0.015F;
/// Of 255, in any one sunbeam; it is no more than the noise of a shadow's edge.
constexpr double kUnseenBeamChange = 4;
/// A gain also scales what a model emits, so it must stay small.
constexpr float kMostGainChange = 0.04F;

}  // namespace

ActorLight::ActorLight(const Shot& shot, const RealScene& scene, const Actor& actor) {
  SunOnModel on_model{shot.light.sun_in_world, Rgb::Zero()};
  if (shot.light.HasSun()) {
    sun = shot.light.irradiance.sun;
    real_sun = RealSunShare(shot, scene, actor.sun_from_world());
    on_model.irradiance = sun * static_cast<float>(cv::mean(real_sun)[0] / 255);
  }
  const Eigen::Vector3f centre = actor.centre();
  const float lowest = actor.world_from_plane().translation().z() + kLowestProbeShare * actor.size();
  surroundings = SurroundingsAt(shot, scene, {centre.x(), centre.y(), std::max(centre.z(), lowest)});
  weights = WeighLights(actor.model().dome, actor.world_from_model.linear() / actor.scale(), surroundings,
                        on_model, actor.model().albedo);
}

Rgb ActorLight::GainOver(const ActorLight& other) const {
  constexpr std::size_t kUp = 4;
  return (sun + weights.ambient[kUp] + 1e-9F) / (other.sun + other.weights.ambient[kUp] + 1e-9F);
}

bool ActorLight::LooksLike(const ActorLight& other, const Rgb& gain) const {
  const auto is_alike = [&](const Rgb& own, const Rgb& others) {
    return ((own - gain * others).abs() <= kUnseenLightShare * own).all();
  };
  return ((gain - 1).abs() < kMostGainChange).all() && is_alike(sun, other.sun) &&
         std::ranges::equal(weights.ambient, other.weights.ambient, is_alike) &&
         real_sun.size() == other.real_sun.size() &&
         (real_sun.empty() || cv::norm(real_sun, other.real_sun, cv::NORM_INF) <= kUnseenBeamChange);
}

void ActorLight::UploadTo(Actor& actor) const {
  if (!real_sun.empty()) actor.real_sun.Upload(real_sun);
  actor.surroundings.UploadMipmapped(surroundings, GL_CLAMP_TO_EDGE);
  actor.irradiance_map.Upload(IrradianceMap(surroundings));
  actor.weights = weights;
}

}  // namespace gnomon::render
