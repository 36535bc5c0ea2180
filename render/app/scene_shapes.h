#pragma once

#include "render/app/scene.h"

namespace gnomon::render {

/// What to call an entry in the log and the window.
std::string NameOf(const SceneModel& entry);

/// Whether two entries differ only in where and how brightly they are shown.
bool HaveSameShape(const SceneModel& a, const SceneModel& b);

/// Loads or makes an entry's mesh, with its cut. An excavation's height is part of its mesh.
Model MeshOf(const SceneModel& entry);

}  // namespace gnomon::render
