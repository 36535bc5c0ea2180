#include "render/model/model.h"

#include <algorithm>

#include "camera/response.h"

namespace gnomon::render {

Eigen::Array4f Material::ColourAt(const Eigen::Vector2f& uv, const Eigen::Array4f& vertex_colour) const {
  Eigen::Array4f result = vertex_colour * Eigen::Array4f(colour[0], colour[1], colour[2], opacity);
  if (!colour_texture.empty()) {
    const auto wrapped = [](float at, int size) {
      return std::clamp(static_cast<int>((at - std::floor(at)) * static_cast<float>(size)), 0, size - 1);
    };
    const cv::Vec4f texel =
        colour_texture(wrapped(uv.y(), colour_texture.rows), wrapped(uv.x(), colour_texture.cols));
    for (int c = 0; c < 3; ++c) result[c] *= Response().Decode(texel[c] / 255);
    result[3] *= texel[3] / 255;
  }
  if (alpha != Alpha::kBlended) result[3] = alpha == Alpha::kOpaque || result[3] >= alpha_cutoff ? 1 : 0;
  return result;
}

Eigen::AlignedBox3f Model::Bounds() const {
  Eigen::AlignedBox3f box;
  for (const Vertex& vertex : vertices) box.extend(vertex.position);
  return box;
}

double Model::Volume() const {
  const Eigen::Vector3f centre = Bounds().center();
  double volume = 0;
  for (const Triangle& triangle : triangles)
    volume += AreaVector(triangle).dot(Centroid(triangle) - centre) / 3;
  return volume;
}

Eigen::Vector3f Model::Centroid(const Triangle& triangle) const {
  return (vertices[triangle[0]].position + vertices[triangle[1]].position + vertices[triangle[2]].position) /
         3;
}

Eigen::Vector3f Model::AreaVector(const Triangle& triangle) const {
  const Eigen::Vector3f& corner = vertices[triangle[0]].position;
  return (vertices[triangle[1]].position - corner).cross(vertices[triangle[2]].position - corner) / 2;
}

Eigen::Array4f Model::ColourAt(std::uint32_t triangle, float u, float v) const {
  const Batch& batch = *std::prev(std::ranges::upper_bound(batches, triangle, {}, &Batch::first));
  const std::array weights = {1 - u - v, u, v};
  Eigen::Vector2f uv = Eigen::Vector2f::Zero();
  Eigen::Array4f colour = Eigen::Array4f::Zero();
  for (std::size_t k = 0; k < 3; ++k) {
    const Vertex& vertex = vertices[triangles[triangle][k]];
    uv += weights[k] * vertex.uv;
    colour += weights[k] * Eigen::Array4f(vertex.colour.data());
  }
  return materials[batch.material].ColourAt(uv, colour);
}

Model Lathe(const std::vector<Eigen::Vector2f>& profile, int sides, const Material& material) {
  const auto sharp_cosine = static_cast<float>(std::cos(Radians(35)));
  const auto around = static_cast<std::uint32_t>(sides);
  const auto normal_after = [&](std::size_t i) {
    const Eigen::Vector2f along = profile[i + 1] - profile[i];
    return Eigen::Vector2f(along.y(), -along.x()).normalized();
  };
  Model model;
  const auto add_ring = [&](const Eigen::Vector2f& point, const Eigen::Vector2f& normal) {
    for (int k = 0; k < sides; ++k) {
      const float turn = 2 * kPi * static_cast<float>(k) / static_cast<float>(sides);
      const Eigen::Vector3f out(std::cos(turn), std::sin(turn), 0);
      model.vertices.push_back({.position = out * point.x() + Eigen::Vector3f::UnitZ() * point.y(),
                                .normal = out * normal.x() + Eigen::Vector3f::UnitZ() * normal.y()});
    }
  };
  add_ring(profile[0], normal_after(0));
  for (std::size_t i = 1; i < profile.size(); ++i) {
    const Eigen::Vector2f before = normal_after(i - 1);
    const Eigen::Vector2f after = i + 1 < profile.size() ? normal_after(i) : before;
    const bool sharp = before.dot(after) < sharp_cosine;
    const auto upper = static_cast<std::uint32_t>(model.vertices.size());
    const std::uint32_t lower = upper - around;
    add_ring(profile[i], sharp ? before : Eigen::Vector2f((before + after).normalized()));
    for (std::uint32_t k = 0; k < around; ++k) {
      const std::uint32_t next = (k + 1) % around;
      if (profile[i - 1].x() > 0) model.triangles.push_back({lower + k, lower + next, upper + next});
      if (profile[i].x() > 0) model.triangles.push_back({lower + k, upper + next, upper + k});
    }
    if (sharp) add_ring(profile[i], after);
  }
  model.batches = {{.count = static_cast<std::uint32_t>(model.triangles.size())}};
  model.materials = {material};
  return model;
}

Model BuiltInPawn() {
  std::vector<Eigen::Vector2f> profile = {{0, 0}, {0.33F, 0}, {0.33F, 0.05F}};
  const auto add_arc = [&](const Eigen::Vector2f& centre, const Eigen::Vector2f& radii, double from_deg,
                           double to_deg, int steps) {
    for (int i = 0; i <= steps; ++i) {
      const double angle = Radians(from_deg + (to_deg - from_deg) * i / steps);
      profile.emplace_back(
          centre + radii.cwiseProduct(Eigen::Vector2d(std::cos(angle), std::sin(angle)).cast<float>()));
    }
  };
  add_arc({0.26F, 0.115F}, {0.06F, 0.06F}, -60, 80, 5);   // The foot's bead.
  add_arc({0.28F, 0.72F}, {0.19F, 0.53F}, 255, 180, 6);   // The hollow stem.
  add_arc({0.18F, 0.77F}, {0.035F, 0.035F}, -90, 90, 6);  // The collar.
  add_arc({0, 1.0F}, {0.2F, 0.2F}, -66, 78, 12);          // The head.
  profile.emplace_back(0, 1.2F);
  Material ivory;
  ivory.colour = {0.62F, 0.56F, 0.45F};
  ivory.roughness = 0.4F;
  ivory.gloss = 1;
  return Lathe(profile, 40, ivory);
}

}  // namespace gnomon::render
