#pragma once

#include "render/model/model.h"

namespace gnomon::render {

struct HullFace {
  Eigen::Vector3f normal;  ///< Outwards.
  float offset = 0;        ///< normal · x on the face.
  float area = 0;
};

/// A nearly convex piece of a model.
struct Part {
  std::vector<std::uint32_t> triangles;
  std::vector<HullFace> hull;  ///< The largest face first.
};

/// Splits a model by mesh, by connected piece, and then by cutting where a hull fits badly. Pieces with a
/// surface under `least_area` are left out.
std::vector<Part> SplitIntoParts(const Model& model, float least_area);

}  // namespace gnomon::render
