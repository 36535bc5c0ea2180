#pragma once

#include "render/app/orbit.h"
#include "render/app/scene.h"

namespace gnomon::render {

/// Makes a take's shot ready to draw: it places the models that have no place yet and, where the take has a
/// panorama and no picture, gives it the view of `orbit`, which it starts if need be.
Shot SetUpShot(Shot shot, const CameraOptions& camera, StagedScene& staged, std::optional<Orbit>& orbit);

}  // namespace gnomon::render
