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
/// Light that changes by this share moves a mid-grey by half a level.
constexpr float kUnseenLightShare = 0.008F;
/// Of 255, in any one sunbeam; it is no more than the noise of a shadow's edge.
constexpr double kUnseenBeamChange = 4;

bool IsAboutSameLight(const Rgb& a, const Rgb& b) {
  return ((a - b).abs() <= kUnseenLightShare * a.max(b)).all();
}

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

bool ActorLight::LooksLike(const ActorLight& other) const {
  return IsAboutSameLight(sun, other.sun) &&
         std::ranges::equal(weights.ambient, other.weights.ambient, IsAboutSameLight) &&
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
