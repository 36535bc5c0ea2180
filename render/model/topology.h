#pragma once

#include <span>

#include "render/model/model.h"

namespace gnomon::render {

/// For each vertex, the first one at the same position: seams of normals and textures are not holes.
std::vector<std::uint32_t> WeldVertices(const Model& model);

/// The opaque triangles of a model and how they join, from which shadow volumes are made.
class ShadowCaster {
 public:
  /// Triangles that bound a shadow. Index i is `positions()[i]`; i plus their number is that point pushed far
  /// away from the light. The sides and the near cap come first.
  struct Volume {
    std::vector<Triangle> triangles;
    std::size_t without_far_cap = 0;
  };

  explicit ShadowCaster(const Model& model);

  /// Whether the triangles enclose a volume, and no cut-out texture makes holes in them.
  bool closed() const { return closed_; }
  const std::vector<Eigen::Vector3f>& positions() const { return positions_; }

  /// Follows the model's animation to these of its points.
  void MoveTo(std::span<const Eigen::Vector3f> points);

  /// `light` is a point with w = 1, or the direction towards a distant light with w = 0.
  Volume VolumeFor(const Eigen::Vector4f& light_in_model) const;

 private:
  using Edge = std::array<std::uint32_t, 2>;

  /// How often each edge is run along, less how often against, by triangles that count `signs` times.
  std::vector<int> CountEdges(const std::vector<int>& signs) const;

  std::vector<Eigen::Vector3f> positions_;
  std::vector<std::uint32_t> sources_;  ///< Of each position.
  std::vector<Triangle> triangles_;
  std::vector<Edge> edges_;                          ///< The lower index first.
  std::vector<std::array<std::uint32_t, 3>> sides_;  ///< The edge from each corner of a triangle to the next.
  bool closed_ = true;
};

/// Splits edges, and the triangles on both sides of them, until none is longer than `longest_m`.
void SplitLongEdges(float longest_m, Model& model);

}  // namespace gnomon::render
