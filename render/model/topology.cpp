#include "render/model/topology.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <unordered_map>

namespace gnomon::render {
namespace {

std::uint64_t EdgeKey(std::uint32_t a, std::uint32_t b) {
  return (std::uint64_t{std::min(a, b)} << 32U) | std::max(a, b);
}

Vertex Midway(const Vertex& a, const Vertex& b) {
  Vertex middle{.position = (a.position + b.position) / 2,
                .normal = (a.normal + b.normal).normalized(),
                .uv = (a.uv + b.uv) / 2};
  for (std::size_t c = 0; c < 4; ++c) middle.colour[c] = (a.colour[c] + b.colour[c]) / 2;
  return middle;
}

}  // namespace

std::vector<std::uint32_t> WeldVertices(const Model& model) {
  // Exporters round the two sides of a seam differently.
  const float grid = 1e-6F * model.Bounds().sizes().maxCoeff();
  std::vector<std::pair<std::array<float, 3>, std::uint32_t>> sorted;
  sorted.reserve(model.vertices.size());
  for (const Vertex& vertex : model.vertices) {
    const Eigen::Array3f cell = (vertex.position.array() / grid).round();
    sorted.push_back({{cell.x(), cell.y(), cell.z()}, static_cast<std::uint32_t>(sorted.size())});
  }
  std::sort(sorted.begin(), sorted.end());
  std::vector<std::uint32_t> first(sorted.size());
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    const bool repeats = i > 0 && sorted[i].first == sorted[i - 1].first;
    first[sorted[i].second] = repeats ? first[sorted[i - 1].second] : sorted[i].second;
  }
  return first;
}

ShadowCaster::ShadowCaster(const Model& model) {
  const std::vector<std::uint32_t> welded = WeldVertices(model);
  std::vector<std::uint32_t> point_of(welded.size());
  for (std::size_t i = 0; i < welded.size(); ++i) {
    point_of[i] = welded[i] == i ? static_cast<std::uint32_t>(positions_.size()) : point_of[welded[i]];
    if (welded[i] != i) continue;
    positions_.push_back(model.vertices[i].position);
    sources_.push_back(model.vertices[i].source);
  }
  std::unordered_map<std::uint64_t, std::uint32_t> edge_of;
  edge_of.reserve(model.triangles.size() * 2);
  for (const Batch& batch : model.batches) {
    const Material::Alpha alpha = model.materials[batch.material].alpha;
    if (alpha == Material::Alpha::kMasked) closed_ = false;
    if (alpha == Material::Alpha::kBlended) continue;
    for (const Triangle& corners : std::span(model.triangles).subspan(batch.first, batch.count)) {
      const Triangle triangle{point_of[corners[0]], point_of[corners[1]], point_of[corners[2]]};
      if (triangle[0] == triangle[1] || triangle[1] == triangle[2] || triangle[2] == triangle[0]) continue;
      triangles_.push_back(triangle);
      auto& sides = sides_.emplace_back();
      for (std::size_t k = 0; k < 3; ++k) {
        const auto [low, high] = std::minmax(triangle[k], triangle[(k + 1) % 3]);
        const auto [entry, is_new] = edge_of.try_emplace(EdgeKey(low, high), edges_.size());
        if (is_new) edges_.push_back({low, high});
        sides[k] = entry->second;
      }
    }
  }
  const std::vector<int> rims = CountEdges(std::vector<int>(triangles_.size(), 1));
  closed_ = closed_ && std::ranges::all_of(rims, [](int count) { return count == 0; });
}

void ShadowCaster::MoveTo(std::span<const Eigen::Vector3f> points) {
  for (std::size_t i = 0; i < positions_.size(); ++i) positions_[i] = points[sources_[i]];
}

std::vector<int> ShadowCaster::CountEdges(const std::vector<int>& signs) const {
  std::vector<int> counts(edges_.size());
  for (std::size_t t = 0; t < triangles_.size(); ++t) {
    for (std::size_t k = 0; k < 3; ++k) {
      counts[sides_[t][k]] += triangles_[t][k] < triangles_[t][(k + 1) % 3] ? signs[t] : -signs[t];
    }
  }
  return counts;
}

ShadowCaster::Volume ShadowCaster::VolumeFor(const Eigen::Vector4f& light_in_model) const {
  // The volume is the sum of one prism for each triangle that faces the light; the walls between neighbours
  // cancel, which leaves the silhouette. An open mesh also casts from its backs, turned round.
  Volume volume;
  std::vector<int> signs(triangles_.size());
  for (std::size_t t = 0; t < triangles_.size(); ++t) {
    const auto [a, b, c] = triangles_[t];
    const Eigen::Vector3f to_light = light_in_model.head<3>() - light_in_model.w() * positions_[a];
    const bool faces = (positions_[b] - positions_[a]).cross(positions_[c] - positions_[a]).dot(to_light) > 0;
    signs[t] = faces ? 1 : closed_ ? 0 : -1;
    if (signs[t] != 0) volume.triangles.push_back(faces ? Triangle{a, b, c} : Triangle{a, c, b});
  }
  const std::size_t cap = volume.triangles.size();
  const auto far = static_cast<std::uint32_t>(positions_.size());
  const std::vector<int> counts = CountEdges(signs);
  for (std::size_t e = 0; e < edges_.size(); ++e) {
    auto [from, to] = edges_[e];
    if (counts[e] < 0) std::swap(from, to);
    for (int i = 0; i < std::abs(counts[e]); ++i) {
      volume.triangles.push_back({to, from, from + far});
      volume.triangles.push_back({to, from + far, to + far});
    }
  }
  volume.without_far_cap = volume.triangles.size();
  for (std::size_t t = 0; t < cap; ++t) {
    const auto [a, b, c] = volume.triangles[t];
    volume.triangles.push_back({a + far, c + far, b + far});
  }
  return volume;
}

void SplitLongEdges(float longest_m, Model& model) {
  std::unordered_map<std::uint64_t, std::uint32_t> middles;
  std::vector<Triangle> done;
  for (Batch& batch : model.batches) {
    const std::span original = std::span(model.triangles).subspan(batch.first, batch.count);
    std::vector<Triangle> waiting(original.rbegin(), original.rend());
    batch.first = static_cast<std::uint32_t>(done.size());
    while (!waiting.empty()) {
      Triangle triangle = waiting.back();
      waiting.pop_back();
      Eigen::Vector3f lengths;
      for (unsigned k = 0; k < 3; ++k) {
        lengths[k] =
            (model.vertices[triangle[k]].position - model.vertices[triangle[(k + 1) % 3]].position).norm();
      }
      int longest = 0;
      if (lengths.maxCoeff(&longest) <= longest_m) {
        done.push_back(triangle);
        continue;
      }
      std::rotate(triangle.begin(), triangle.begin() + longest, triangle.end());
      const auto [a, b, c] = triangle;
      const auto [middle, is_new] = middles.try_emplace(EdgeKey(a, b), model.vertices.size());
      if (is_new) model.vertices.push_back(Midway(model.vertices[a], model.vertices[b]));
      waiting.push_back({middle->second, b, c});
      waiting.push_back({a, middle->second, c});
    }
    batch.count = static_cast<std::uint32_t>(done.size()) - batch.first;
  }
  model.triangles = std::move(done);
}

}  // namespace gnomon::render
