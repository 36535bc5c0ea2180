#include "render/planes/parts.h"

#include <libqhull_r/libqhull_r.h>

#include <algorithm>
#include <limits>
#include <map>
#include <memory>
#include <numeric>
#include <span>

#include "render/model/topology.h"

namespace gnomon::render {
namespace {

using TriangleIds = std::vector<std::uint32_t>;

/// A part is convex enough when no triangle lies deeper in its hull than this share of the model's size.
constexpr float kConcavityShare = 0.02F;
constexpr int kMostCuts = 5;

// A dense part is judged by a sample of its triangles.
constexpr std::size_t kHullSample = 3000;
constexpr std::size_t kTrialSample = 200;

std::size_t StrideFor(const TriangleIds& ids, std::size_t sample) { return ids.size() / sample + 1; }

/// Empty if Qhull finds none.
std::vector<HullFace> HullOf(const Model& model, const TriangleIds& ids, std::size_t sample) {
  std::vector<coordT> coordinates;
  for (std::size_t i = 0; i < std::max<std::size_t>(ids.size(), 2); i += StrideFor(ids, sample)) {
    for (const std::uint32_t corner : model.triangles[ids[i % ids.size()]]) {
      const Eigen::Vector3f& position = model.vertices[corner].position;
      coordinates.insert(coordinates.end(), position.begin(), position.end());
    }
  }
  const std::unique_ptr<FILE, int (*)(FILE*)> silence(std::fopen("/dev/null", "w"), std::fclose);
  const auto state = std::make_unique<qhT>();
  qhT* qh = state.get();  // Qhull's macros need this name.
  qh_zero(qh, silence.get());
  std::string options = "qhull QJ Pp FA";  // Joggled, so that a flat part has a hull too; with areas.
  std::vector<HullFace> faces;
  if (qh_new_qhull(qh, 3, static_cast<int>(coordinates.size() / 3), coordinates.data(), False, options.data(),
                   nullptr, silence.get()) == 0) {
    facetT* facet = nullptr;
    FORALLfacets {
      faces.push_back({Eigen::Vector3d(facet->normal).cast<float>(), static_cast<float>(-facet->offset),
                       static_cast<float>(facet->f.area)});
    }
  }
  qh_freeqhull(qh, False);
  int long_blocks = 0;
  int long_bytes = 0;
  qh_memfreeshort(qh, &long_blocks, &long_bytes);
  std::ranges::stable_sort(faces, std::greater(), &HullFace::area);
  return faces;
}

float HullVolume(const std::vector<HullFace>& hull) {
  float volume = 0;
  for (const HullFace& face : hull) volume += face.area * face.offset / 3;
  return volume;
}

/// The triangle that is farthest, along its normal, from leaving the hull, and that distance.
std::pair<std::uint32_t, float> DeepestTriangle(const Model& model, const Part& part) {
  std::pair<std::uint32_t, float> deepest{part.triangles.front(), 0};
  for (std::size_t i = 0; i < part.triangles.size(); i += StrideFor(part.triangles, kTrialSample)) {
    const Triangle& triangle = model.triangles[part.triangles[i]];
    const Eigen::Vector3f centroid = model.Centroid(triangle);
    const Eigen::Vector3f normal = model.AreaVector(triangle).stableNormalized();
    float depth = std::numeric_limits<float>::infinity();
    for (const HullFace& face : part.hull) {
      const float cosine = face.normal.dot(normal);
      if (cosine > 0.1F) depth = std::min(depth, (face.offset - face.normal.dot(centroid)) / cosine);
    }
    if (std::isfinite(depth) && depth > deepest.second) deepest = {part.triangles[i], depth};
  }
  return deepest;
}

/// Of the cuts through a triangle, along itself or across an axis, the one that leaves the smallest hulls.
std::array<TriangleIds, 2> BestCut(const Model& model, const TriangleIds& ids, const Triangle& through,
                                   float slack) {
  std::array<TriangleIds, 2> best;
  float least_volume = std::numeric_limits<float>::infinity();
  const Eigen::Vector3f origin = model.Centroid(through);
  for (const Eigen::Vector3f& normal :
       {model.AreaVector(through).stableNormalized(), Eigen::Vector3f(1, 0, 0), Eigen::Vector3f(0, 1, 0),
        Eigen::Vector3f(0, 0, 1)}) {
    std::array<TriangleIds, 2> halves;
    for (const std::uint32_t id : ids) {
      halves[normal.dot(model.Centroid(model.triangles[id]) - origin) > slack ? 1 : 0].push_back(id);
    }
    if (halves[0].empty() || halves[1].empty()) continue;
    const float volume = HullVolume(HullOf(model, halves[0], kTrialSample)) +
                         HullVolume(HullOf(model, halves[1], kTrialSample));
    if (volume < least_volume) {
      least_volume = volume;
      best = std::move(halves);
    }
  }
  return best;
}

void AddParts(const Model& model, TriangleIds ids, float least_area, float concavity_m, int cuts_left,
              std::vector<Part>& parts) {
  float area = 0;
  for (const std::uint32_t id : ids) area += model.AreaVector(model.triangles[id]).norm();
  if (area < least_area) return;
  Part part{.triangles = std::move(ids), .hull = {}};
  part.hull = HullOf(model, part.triangles, kHullSample);
  const auto [deepest, depth] = DeepestTriangle(model, part);
  if (cuts_left > 0 && depth > concavity_m) {
    auto halves = BestCut(model, part.triangles, model.triangles[deepest], concavity_m / 100);
    if (!halves[0].empty()) {
      for (TriangleIds& half : halves)
        AddParts(model, std::move(half), least_area, concavity_m, cuts_left - 1, parts);
      return;
    }
  }
  parts.push_back(std::move(part));
}

}  // namespace

std::vector<Part> SplitIntoParts(const Model& model, float least_area) {
  std::vector<std::uint32_t> parent = WeldVertices(model);
  const auto root = [&](std::uint32_t vertex) {
    while (parent[vertex] != vertex) vertex = parent[vertex] = parent[parent[vertex]];
    return vertex;
  };
  for (const Triangle& triangle : model.triangles) {
    for (const std::uint32_t corner : triangle) parent[root(corner)] = root(triangle[0]);
  }
  const float concavity_m = kConcavityShare * model.Bounds().sizes().maxCoeff();
  std::vector<Part> parts;
  for (const Batch& batch : model.batches) {
    std::map<std::uint32_t, TriangleIds> pieces;
    for (std::uint32_t id = batch.first; id < batch.first + batch.count; ++id) {
      pieces[root(model.triangles[id][0])].push_back(id);
    }
    for (auto& piece : pieces)
      AddParts(model, std::move(piece.second), least_area, concavity_m, kMostCuts, parts);
  }
  return parts;
}

}  // namespace gnomon::render
