#pragma once

#include "render/model/model.h"

namespace gnomon::render {

/// The surface of a model with a cut, in small triangles that are either kept or dropped. Its edges are
/// ragged, so it is never drawn: it only hides the sky. An excavation's has just the walls.
Model RoughCutSurface(const Model& model);

}  // namespace gnomon::render
