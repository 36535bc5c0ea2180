#pragma once

#include <functional>

#include "render/planes/geodesic_dome.h"
#include "render/planes/layout.h"

namespace gnomon::render {

/// Called now and then with the share of the work that is done, 0..1.
using Progress = std::function<void(float)>;

/// For each texel and light, the share of that light which arrives, 0..255: Kakuta's I over d. Four lights
/// share an RGBA layer, so light i of a texel is at ((i / 4 * rows + row) * width + column) * 4 + i % 4.
struct BasisImages {
  std::vector<std::uint8_t> ground;  ///< The sky's lights, on the ground plane.
  std::vector<std::uint8_t> object;  ///< The sky's and the ground's, on the atlas.
};

/// Casts rays on all cores.
BasisImages RenderBasisImages(const Model& model, const GeodesicDome& dome,
                              const GroundShadowingPlane& ground, const Receivers& receivers,
                              const Progress& progress);

}  // namespace gnomon::render
