#include "render/planes/layout.h"

#include <algorithm>
#include <span>
#include <unordered_map>

#include "render/model/topology.h"
#include "render/planes/parts.h"

namespace gnomon::render {
namespace {

// As shares of the model's size, or of its square.
constexpr float kLeastPlaneArea = 0.01F;
constexpr float kPlaneThickness = 0.002F;
constexpr float kFinestTexel = 1.0F / 48;

constexpr float kFlatCosine = 0.996F;      // 5°.
constexpr float kSameLightCosine = 0.94F;  // 20°.
constexpr std::size_t kFacesTriedAPart = 64;
constexpr std::size_t kMostPlanes = 256;
constexpr float kPlaneTexelBudget = 16384;
constexpr int kNoPlane = -1;

struct FlatPatch {
  Eigen::Vector3f normal;
  std::vector<std::uint32_t> triangles;
};

bool LiesOn(const Model& model, const Triangle& triangle, const HullFace& face, float thickness) {
  return std::ranges::all_of(triangle, [&](std::uint32_t corner) {
    const Vertex& vertex = model.vertices[corner];
    return vertex.normal.dot(face.normal) > kFlatCosine &&
           std::abs(face.normal.dot(vertex.position) - face.offset) < thickness;
  });
}

/// The triangles on each large face of each hull; `plane_of` gets each triangle's patch.
std::vector<FlatPatch> FindPatches(const Model& model, float size, std::vector<int>& plane_of) {
  const float least_area = kLeastPlaneArea * size * size;
  std::vector<FlatPatch> patches;
  for (const Part& part : SplitIntoParts(model, least_area)) {
    for (const HullFace& face : std::span(part.hull).first(std::min(part.hull.size(), kFacesTriedAPart))) {
      FlatPatch patch{.normal = face.normal, .triangles = {}};
      float area = 0;
      for (const std::uint32_t id : part.triangles) {
        if (plane_of[id] != kNoPlane || !LiesOn(model, model.triangles[id], face, kPlaneThickness * size))
          continue;
        patch.triangles.push_back(id);
        area += model.AreaVector(model.triangles[id]).norm();
      }
      if (area < least_area || patches.size() == kMostPlanes) continue;
      for (const std::uint32_t id : patch.triangles) plane_of[id] = static_cast<int>(patches.size());
      patches.push_back(std::move(patch));
    }
  }
  return patches;
}

/// The smallest of a few rectangles around a patch, as a plane of one texel: its sides are `across` and
/// `down`, and `origin` is its corner.
ObjectPlane RectangleAround(const Model& model, const FlatPatch& patch) {
  constexpr int kTurns = 18;
  ObjectPlane best;
  float least_area = std::numeric_limits<float>::infinity();
  const Eigen::Vector3f start = patch.normal.unitOrthogonal();
  for (int k = 0; k < kTurns; ++k) {
    const Eigen::Vector3f across =
        Eigen::AngleAxisf(kPi / 2 * static_cast<float>(k) / kTurns, patch.normal) * start;
    Eigen::Matrix3f axes;
    axes << across, patch.normal.cross(across), patch.normal;
    Eigen::AlignedBox3f box;
    for (const std::uint32_t id : patch.triangles) {
      for (const std::uint32_t corner : model.triangles[id]) {
        box.extend(axes.transpose() * model.vertices[corner].position);
      }
    }
    if (const float area = box.sizes().head<2>().prod(); area < least_area) {
      least_area = area;
      best = {.origin = axes * Eigen::Vector3f(box.min().x(), box.min().y(), box.max().z()),
              .across = axes.col(0) * box.sizes().x(),
              .down = axes.col(1) * box.sizes().y(),
              .normal = patch.normal};
    }
  }
  return best;
}

/// Divides the rectangles into texels and packs them in shelves. Returns the rows used.
int PackPlanes(float size, int width, std::vector<ObjectPlane>& planes) {
  float area = 0;
  for (const ObjectPlane& plane : planes) area += plane.across.norm() * plane.down.norm();
  const float texel = std::max(kFinestTexel * size, std::sqrt(area / kPlaneTexelBudget));
  std::vector<ObjectPlane*> by_height;
  for (ObjectPlane& plane : planes) {
    plane.size = {static_cast<int>(plane.across.norm() / texel) + 1,
                  static_cast<int>(plane.down.norm() / texel) + 1};
    plane.across /= static_cast<float>(plane.size[0]);
    plane.down /= static_cast<float>(plane.size[1]);
    plane.origin += (plane.across + plane.down) / 2;
    by_height.push_back(&plane);
  }
  std::ranges::stable_sort(by_height, std::greater(),
                           [](const ObjectPlane* plane) { return plane->size[1]; });
  int column = width;
  int row = 0;
  int rows = 0;
  for (ObjectPlane* plane : by_height) {
    // A border of one texel repeats the rim, so that filtering never reads a neighbour.
    if (column + plane->size[0] + 2 > width) {
      column = 0;
      row = std::exchange(rows, rows + plane->size[1] + 2);
    }
    plane->corner = {column + 1, row + 1};
    column += plane->size[0] + 2;
  }
  return rows;
}

Eigen::Vector2f TexelOn(const ObjectPlane& plane, const Eigen::Vector3f& position) {
  const Eigen::Vector3f offset = position - plane.origin;
  return {static_cast<float>(plane.corner[0]) + 0.5F + offset.dot(plane.across) / plane.across.squaredNorm(),
          static_cast<float>(plane.corner[1]) + 0.5F + offset.dot(plane.down) / plane.down.squaredNorm()};
}

/// A vertex lights the faces around it, so it gathers its light in their middle. In a crease, or buried in
/// another part, it would else blacken faces that are mostly open.
void MoveOntoFaces(const Model& model, const Atlas& atlas, Receivers& receivers) {
  constexpr float kMiddleOfItsShare = 0.75F;  // Of the way from a corner to the centroid.
  cv::Mat4f sums(atlas.size(), cv::Vec4f());  // Of the ways, by area; and of the areas.
  for (const Triangle& triangle : model.triangles) {
    for (const std::uint32_t corner : triangle) {
      if (atlas.points[corner].plane >= 0) continue;
      const Eigen::Vector2i texel = atlas.points[corner].texel.cast<int>();
      const Eigen::Vector3f way =
          kMiddleOfItsShare * (model.Centroid(triangle) - model.vertices[corner].position);
      sums(texel.y(), texel.x()) +=
          model.AreaVector(triangle).norm() * cv::Vec4f(way.x(), way.y(), way.z(), 1);
    }
  }
  for (int row = 0; row < sums.rows; ++row) {
    for (int column = 0; column < sums.cols; ++column) {
      const cv::Vec4f& sum = sums(row % atlas.rows_a_side, column);
      if (!(sum[3] > 0)) continue;
      const cv::Vec3f way = cv::Vec3f(sum.val) / sum[3];
      const cv::Vec3f& normal = receivers.normals(row, column);
      receivers.positions(row, column) += way - std::min(way.dot(normal), 0.0F) * normal;  // Never inwards.
    }
  }
}

}  // namespace

GroundShadowingPlane GroundShadowingPlane::Under(const Eigen::AlignedBox3f& bounds) {
  const Eigen::Array2f half = bounds.sizes().head<2>() / 2;
  const float height = std::max(bounds.max().z(), 0.02F * bounds.sizes().maxCoeff());
  // From there, even a solid box of these bounds hides under 0.4 % of a uniform sky.
  const float margin = std::max(2.5F * height, 4 * std::cbrt(height * height * 2 * half.maxCoeff()));
  return {.centre = bounds.center().head<2>(), .reach = half + margin, .knee = 2 * half + 0.1F * height};
}

Eigen::Vector3f GroundShadowingPlane::PointAt(int column, int row) const {
  const Eigen::Array2f even = (Eigen::Array2f(column, row) + 0.5F) * 2 / kSide - 1;
  const Eigen::Array2f share = even * reach / (reach + knee);
  const Eigen::Array2f point = centre + knee * share / (1 - share.abs());
  return {point.x(), point.y(), 0};
}

Atlas LayOutAtlas(Model& model, bool two_sided) {
  const float size = model.Bounds().sizes().maxCoeff();
  Atlas atlas;
  atlas.width = model.vertices.size() < 200'000 ? 128 : 2048;
  atlas.sides = two_sided ? 2 : 1;
  std::vector<int> plane_of(model.triangles.size(), kNoPlane);
  for (const FlatPatch& patch : FindPatches(model, size, plane_of)) {
    atlas.planes.push_back(RectangleAround(model, patch));
  }
  int next_texel = PackPlanes(size, atlas.width, atlas.planes) * atlas.width;

  const std::vector<std::uint32_t> welded = WeldVertices(model);
  std::unordered_multimap<std::uint32_t, std::size_t> lit_at;  // The vertices with a texel of their own.
  std::vector<Vertex> vertices;
  const auto texel_for = [&](std::uint32_t corner) -> Eigen::Vector2f {
    // Facets that meet at a small angle have the same ambient light.
    auto [other, end] = lit_at.equal_range(welded[corner]);
    for (; other != end; ++other) {
      if (vertices[other->second].normal.dot(vertices.back().normal) > kSameLightCosine)
        return atlas.points[other->second].texel;
    }
    lit_at.emplace(welded[corner], vertices.size() - 1);
    const auto [row, column] = std::div(next_texel++, atlas.width);
    return Eigen::Array2f(column, row) + 0.5F;
  };
  std::unordered_map<std::uint64_t, std::uint32_t> copies;
  for (std::size_t id = 0; id < model.triangles.size(); ++id) {
    const int plane = plane_of[id];
    for (std::uint32_t& corner : model.triangles[id]) {
      const auto [copy, is_new] =
          copies.try_emplace((static_cast<std::uint64_t>(plane + 1) << 32U) | corner, vertices.size());
      if (is_new) {
        vertices.push_back(model.vertices[corner]);
        AtlasPoint& point = atlas.points.emplace_back();
        point.plane = static_cast<float>(plane);
        point.texel = plane == kNoPlane
                          ? texel_for(corner)
                          : TexelOn(atlas.planes[static_cast<std::size_t>(plane)], vertices.back().position);
      }
      corner = copy->second;
    }
  }
  model.vertices = std::move(vertices);
  atlas.rows_a_side = (next_texel + atlas.width - 1) / atlas.width;
  return atlas;
}

Receivers ReceiversOf(const Model& model, const Atlas& atlas) {
  Receivers receivers{cv::Mat3f(atlas.size(), cv::Vec3f()), cv::Mat3f(atlas.size(), cv::Vec3f())};
  const auto put = [&](int column, int row, const Eigen::Vector3f& position, const Eigen::Vector3f& normal) {
    for (int side = 0; side < atlas.sides; ++side) {
      receivers.positions(row + side * atlas.rows_a_side, column) = cv::Vec3f(position.data());
      receivers.normals(row + side * atlas.rows_a_side, column) += cv::Vec3f(normal.data()) * (1 - 2 * side);
    }
  };
  for (const ObjectPlane& plane : atlas.planes) {
    for (int row = -1; row <= plane.size[1]; ++row) {
      for (int column = -1; column <= plane.size[0]; ++column) {
        put(plane.corner[0] + column, plane.corner[1] + row,
            plane.origin + plane.across * std::clamp(column, 0, plane.size[0] - 1) +
                plane.down * std::clamp(row, 0, plane.size[1] - 1),
            plane.normal);
      }
    }
  }
  for (std::size_t i = 0; i < atlas.points.size(); ++i) {
    const Eigen::Vector2i texel = atlas.points[i].texel.cast<int>();
    if (atlas.points[i].plane < 0)
      put(texel.x(), texel.y(), model.vertices[i].position, model.vertices[i].normal);
  }
  for (cv::Vec3f& normal : receivers.normals) normal = cv::normalize(normal);
  MoveOntoFaces(model, atlas, receivers);
  return receivers;
}

}  // namespace gnomon::render
