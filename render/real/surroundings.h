#pragma once

#include "render/real/real_scene.h"
#include "render/sphere_map.h"

namespace gnomon::render {

/// All the light but the sun's that reaches a point: the pixels of the real things and ground that the camera
/// sees, and elsewhere the estimated sky and ground.
SphereMap SurroundingsAt(const Shot& shot, const RealScene& scene, const Eigen::Vector3f& point);

}  // namespace gnomon::render
