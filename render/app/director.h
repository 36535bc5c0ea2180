#pragma once

#include "render/app/feed.h"
#include "render/app/orbit.h"
#include "render/app/staged_scene.h"

namespace gnomon::render {

/// Makes takes and the scene ready to draw, for the window and the outputs alike.
class Director {
 public:
  Director(const CameraOptions& camera, StagedScene& staged) : camera_(camera), staged_(staged) {}

  /// Sets the scene's time, places the models that have no place yet, and gives the shot the light that the
  /// scene sets by hand. A take with a panorama and no picture gets the view of `orbit`. Nothing while the
  /// view or the light is unknown.
  std::optional<Shot> SetUp(const Take& take);

  std::optional<Orbit> orbit;

 private:
  CameraOptions camera_;
  StagedScene& staged_;
  std::optional<double> start_s_;
};

/// Replaces those parts of the shot's light that `light` has.
void OverrideLight(const LightOverride& light, Shot& shot);

}  // namespace gnomon::render
