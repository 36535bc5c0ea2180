#include "render/model/normals.h"

#include <algorithm>

#include "render/model/topology.h"

namespace gnomon::render {
namespace {

/// Where more faces than this meet, as at the tip of a fine cone, each keeps its own normal.
constexpr std::size_t kMostFacesAtAPoint = 256;

bool HasNormal(const Vertex& vertex) { return std::abs(vertex.normal.squaredNorm() - 1) < 0.5F; }

struct FaceCorner {
  std::uint32_t* index;
  Eigen::Vector3f normal;
  float angle;
};

std::vector<std::vector<FaceCorner>> CornersAtEachPoint(Model& model) {
  const std::vector<std::uint32_t> welded = WeldVertices(model);
  std::vector<std::vector<FaceCorner>> points(welded.size());
  for (Triangle& triangle : model.triangles) {
    const Eigen::Vector3f area = model.AreaVector(triangle);
    for (std::size_t k = 0; k < 3; ++k) {
      const auto edge = [&](std::size_t to) -> Eigen::Vector3f {
        return model.vertices[triangle[to % 3]].position - model.vertices[triangle[k]].position;
      };
      if (HasNormal(model.vertices[triangle[k]])) continue;
      points[welded[triangle[k]]].push_back(
          {&triangle[k], area.stableNormalized(), std::atan2(2 * area.norm(), edge(k + 1).dot(edge(k + 2)))});
    }
  }
  return points;
}

}  // namespace

void CompleteNormals(float crease_deg, Model& model) {
  const auto crease_cosine = static_cast<float>(std::cos(Radians(crease_deg)));
  for (const std::vector<FaceCorner>& corners : CornersAtEachPoint(model)) {
    const bool smooths = corners.size() <= kMostFacesAtAPoint;
    std::vector<std::pair<std::uint32_t, std::uint32_t>> made;  // The file's vertex, and one made from it.
    for (const FaceCorner& corner : corners) {
      Eigen::Vector3f normal = Eigen::Vector3f::Zero();
      for (std::size_t i = 0; smooths && i < corners.size(); ++i) {
        if (corners[i].normal.dot(corner.normal) > crease_cosine)
          normal += corners[i].angle * corners[i].normal;
      }
      Vertex vertex = model.vertices[*corner.index];
      vertex.normal = normal.isZero() ? corner.normal : normal.normalized();
      if (!HasNormal(vertex)) vertex.normal = Eigen::Vector3f::UnitZ();  // A face with no area.
      const auto same = std::ranges::find_if(made, [&](const auto& pair) {
        return pair.first == *corner.index && model.vertices[pair.second].normal == vertex.normal;
      });
      if (same != made.end()) {
        *corner.index = same->second;
        continue;
      }
      std::uint32_t index = *corner.index;
      if (HasNormal(model.vertices[index])) {
        index = static_cast<std::uint32_t>(model.vertices.size());
        model.vertices.emplace_back();
      }
      model.vertices[index] = vertex;
      if (smooths) made.emplace_back(*corner.index, index);
      *corner.index = index;
    }
  }
}

}  // namespace gnomon::render
