#pragma once

#include "render/model/model.h"

namespace gnomon::render {

/// Gives a normal to each vertex that has no valid one: the mean of the faces around it that turn from its
/// own by less than `crease_deg`. A vertex on a crease is split. assimp's own step gets this wrong wherever a
/// file shares vertices between faces, as PLY and OFF do.
void CompleteNormals(float crease_deg, Model& model);

}  // namespace gnomon::render
