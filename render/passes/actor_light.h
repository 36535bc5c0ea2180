#pragma once

#include "render/passes/actor.h"
#include "render/real/real_scene.h"
#include "render/sphere_map.h"

namespace gnomon::render {

/// The light that reaches one model in one frame.
struct ActorLight {
  /// The actor's sun map must follow the shot's sun.
  ActorLight(const Shot& shot, const RealScene& scene, const Actor& actor);

  Rgb GainOver(const ActorLight& other) const;
  /// Whether a model that was shaded by `other` would, times `gain`, pass for shaded by this.
  bool LooksLike(const ActorLight& other, const Rgb& gain) const;
  void UploadTo(Actor& actor) const;

  Rgb sun = Rgb::Zero();
  cv::Mat2b real_sun;  ///< See RealSunShare. Empty without a sun.
  SphereMap surroundings;
  DomeWeights weights;
};

}  // namespace gnomon::render
