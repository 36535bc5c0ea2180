#pragma once

#include <span>

#include "estimation/geometry/surfaces.h"
#include "estimation/shadows/still_edges.h"

namespace gnomon {

/// An edge that lies between sun and shade, with how well it agrees with the others, 0..1.
struct ShadowEdge {
  StillEdge edge;
  float agreement;
};

// Paint, paving and dark things make edges too, so these return only the largest group of edges that agree on
// one ratio of daylight, and nothing unless there is more evidence that they are shadows.

/// By their look alone: they enclose something, make up much of all edges, or have a penumbra.
std::vector<ShadowEdge> FindShadowEdgesByLook(const Background& background, const Surfaces& surfaces,
                                              const Grid& grid);

/// With depth and a known sun: they lie on the ground, where still things hide the sun from their dark side.
std::vector<ShadowEdge> FindShadowEdgesByGeometry(const Background& background, const Surfaces& surfaces,
                                                  const Grid& grid);

}  // namespace gnomon
