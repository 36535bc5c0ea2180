#include "render/planes/cut_surface.h"

#include <deque>

#include "render/model/solids.h"
#include "render/model/topology.h"
#include "render/planes/ray_caster.h"

namespace gnomon::render {
namespace {

constexpr float kRoughEdgeShare = 1.0F / 32;   ///< Of the result's size.
constexpr float kFinestEdgeShare = 1.0F / 96;  ///< Of the size of all the operands together.

/// The triangles of a model for which `keep(batch, triangle)` holds.
Model PartOf(const Model& model, const auto& keep) {
  Model part{.vertices = model.vertices, .triangles = {}, .batches = {}, .materials = model.materials};
  for (const Batch& batch : model.batches) {
    const auto first = static_cast<std::uint32_t>(part.triangles.size());
    for (const Triangle& triangle : std::span(model.triangles).subspan(batch.first, batch.count)) {
      if (keep(batch, triangle)) part.triangles.push_back(triangle);
    }
    const auto count = static_cast<std::uint32_t>(part.triangles.size()) - first;
    if (count > 0) part.batches.push_back({first, count, batch.material, batch.operand});
  }
  return part;
}

}  // namespace

Model RoughCutSurface(const Model& model) {
  const Cut& cut = model.cut;
  std::deque<Model> operands;
  std::deque<RayCaster> casters;
  for (std::uint32_t i = 0; i < cut.operations.size(); ++i) {
    casters.emplace_back(operands.emplace_back(
        PartOf(model, [&](const Batch& batch, const Triangle&) { return batch.operand == i; })));
  }
  const auto is_in_result = [&](const Eigen::Vector3f& point) {
    const Eigen::Vector3f askew(0.48F, 0.36F, 0.8F);  // Along no edge of a box.
    bool added = false;
    bool kept = true;
    for (std::size_t i = cut.IsExcavation() ? 1 : 0; i < casters.size(); ++i) {
      const bool inside = casters[i].MeetsBack(point, askew) == !FacesInwards(cut, i);
      added = added || (cut.operations[i] == Operation::kAdd && inside);
      kept = kept && cut.operations[i] != (inside ? Operation::kSubtract : Operation::kIntersect);
    }
    return cut.IsExcavation() ? point.z() < 0 && !(added && kept) : added && kept;
  };

  const float size = cut.bounds.sizes().maxCoeff();
  Model fine = PartOf(model, [&](const Batch& batch, const Triangle&) {
    return cut.operations[batch.operand] != Operation::kGround;
  });
  SplitLongEdges(std::max(kRoughEdgeShare * size, kFinestEdgeShare * model.Bounds().sizes().maxCoeff()),
                 fine);
  return PartOf(fine, [&](const Batch&, const Triangle& triangle) {
    const Eigen::Vector3f outwards = 1e-3F * size * fine.AreaVector(triangle).normalized();
    return is_in_result(fine.Centroid(triangle) - outwards) &&
           !is_in_result(fine.Centroid(triangle) + outwards);
  });
}

}  // namespace gnomon::render
