#pragma once

#include <vector>

#include "estimation/geometry/ground_camera.h"
#include "estimation/shadows/labelling.h"

namespace gnomon {

/// The sun's direction in the ground's frame, by each person who is alone with their shadow, both wholly in
/// view: it lies along the line from the shadow's tip to the head. It needs no depth, since they stand on the
/// ground.
std::vector<SkyAngles> SunByShadowTips(const Grid& grid, const Labelling& labelling,
                                       const GroundCamera& view);

}  // namespace gnomon
