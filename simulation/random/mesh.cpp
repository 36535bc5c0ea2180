#include "simulation/random/mesh.h"

#include "simulation/random/noise.h"

namespace gnomon::simulation {

Rgb Finish::AlbedoAt(const Eigen::Vector3f& point_in_object) const {
  if (pattern == 0) return albedo;
  const Eigen::Vector3f place = point_in_object / pattern_size_m;
  const float noise = CellNoise(0.8F * place.x() + 0.6F * place.y(), place.z() + 0.37F, 1);
  return (albedo * std::exp(pattern * noise * std::abs(noise))).min(0.9F);
}

void Mesh::AddPoint(const Eigen::Vector3f& point_in_object) {
  points_in_object.push_back(point_in_object);
  points.emplace_back(world_from_object * point_in_object);
  normals.emplace_back(Eigen::Vector3f::Zero());
}

void Mesh::Join(const std::array<std::uint32_t, 3>& corners) {
  const Eigen::Vector3f normal =
      (points[corners[1]] - points[corners[0]]).cross(points[corners[2]] - points[corners[0]]);
  for (const std::uint32_t corner : corners) normals[corner] += normal;
  triangles.push_back({corners, static_cast<std::uint32_t>(finishes.size() - 1)});
}

void Mesh::AddTriangle(const std::array<Eigen::Vector3f, 3>& corners, const Finish& finish) {
  finishes.push_back(finish);
  const auto first = static_cast<std::uint32_t>(points.size());
  for (const Eigen::Vector3f& corner : corners) AddPoint(corner);
  Join({first, first + 1, first + 2});
}

void Mesh::AddBox(const Eigen::AlignedBox3f& box, const Finish& finish) {
  const auto corner = [&](int bits) {
    return box.corner(static_cast<Eigen::AlignedBox3f::CornerType>(bits));
  };
  for (int axis = 0; axis < 3; ++axis) {
    const int along = 1 << (axis + 1) % 3;
    const int across = 1 << (axis + 2) % 3;
    for (const int side : {0, 1 << axis}) {
      for (const int turn : {along, across})
        AddTriangle({corner(side), corner(side + turn), corner(side + along + across)}, finish);
    }
  }
}

void Mesh::AddTube(int rings, int sides, const std::function<Eigen::Vector3f(int, float)>& point_at,
                   const Finish& finish) {
  finishes.push_back(finish);
  const auto first = static_cast<int>(points.size());
  for (int ring = 0; ring < rings; ++ring) {
    for (int side = 0; side < sides; ++side)
      AddPoint(point_at(ring, 2 * kPi * (static_cast<float>(side) + 0.5F) / static_cast<float>(sides)));
  }
  const auto index = [&](int ring, int side) {
    return static_cast<std::uint32_t>(first + ring * sides + side % sides);
  };
  for (int ring = 0; ring + 1 < rings; ++ring) {
    for (int side = 0; side < sides; ++side) {
      Join({index(ring, side), index(ring, side + 1), index(ring + 1, side + 1)});
      Join({index(ring, side), index(ring + 1, side + 1), index(ring + 1, side)});
    }
  }
}

void Mesh::AddLimb(const Eigen::Vector3f& from, const Eigen::Vector3f& to, float from_radius_m,
                   float to_radius_m, const Finish& finish) {
  constexpr std::array kLatitudes = {-kPi / 2, -kPi / 4, 0.0F, 0.0F, kPi / 4, kPi / 2};
  const Eigen::Vector3f axis = (to - from).normalized();
  const Eigen::Vector3f aside = axis.unitOrthogonal();
  AddTube(
      kLatitudes.size(), 7,
      [&](int ring, float turn) -> Eigen::Vector3f {
        const float latitude = kLatitudes[static_cast<size_t>(ring)];
        const Eigen::Vector3f outward =
            std::sin(latitude) * axis +
            std::cos(latitude) * (std::cos(turn) * aside + std::sin(turn) * axis.cross(aside));
        return ring < 3 ? from + from_radius_m * outward : to + to_radius_m * outward;
      },
      finish);
}

void Mesh::AddLoft(std::span<const Section> sections, float roundness, const Finish& finish) {
  const auto count = static_cast<int>(sections.size());
  const auto bulge = [&](float value) { return std::copysign(std::pow(std::abs(value), roundness), value); };
  AddTube(
      count + 2, 12,
      [&](int ring, float turn) -> Eigen::Vector3f {
        const Section& section = sections[static_cast<size_t>(std::clamp(ring - 1, 0, count - 1))];
        const float open = ring == 0 || ring > count ? 0 : 1;
        return {
            section.x, open * section.half_width * bulge(std::cos(turn)),
            (section.top + section.bottom + open * (section.top - section.bottom) * bulge(std::sin(turn))) /
                2};
      },
      finish);
}

}  // namespace gnomon::simulation
