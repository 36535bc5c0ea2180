#include "render/planes/geodesic_dome.h"

#include <algorithm>
#include <stdexcept>
#include <string>

#include "estimation/daylight/light.h"

namespace gnomon::render {
namespace {

using DomeFace = std::array<Eigen::Vector3f, 3>;

/// The faces of an icosahedron with a corner at the zenith, but for the five around the nadir.
std::vector<DomeFace> UpperIcosahedron() {
  const auto corner = [](int tenth) {
    const float turn = static_cast<float>(tenth) * kPi / 5;
    return Eigen::Vector3f(std::cos(turn), std::sin(turn), tenth % 2 == 0 ? 0.5F : -0.5F).normalized();
  };
  std::vector<DomeFace> faces;
  for (int k = 0; k < 10; ++k) {
    faces.push_back({corner(k), corner(k + 1), corner(k + 2)});
    if (k % 2 == 0) faces.push_back({corner(k), corner(k + 2), Eigen::Vector3f::UnitZ()});
  }
  return faces;
}

std::vector<DomeFace> CutFace(const DomeFace& face, int cuts) {
  const auto point = [&](int i, int j) -> Eigen::Vector3f {
    return (face[0] * (cuts - i - j) + face[1] * i + face[2] * j).normalized();
  };
  std::vector<DomeFace> pieces;
  for (int i = 0; i < cuts; ++i) {
    for (int j = 0; i + j < cuts; ++j) {
      pieces.push_back({point(i, j), point(i + 1, j), point(i, j + 1)});
      if (i + j + 1 < cuts) pieces.push_back({point(i + 1, j), point(i + 1, j + 1), point(i, j + 1)});
    }
  }
  return pieces;
}

Eigen::Vector3f MiddleOf(const DomeFace& face) { return (face[0] + face[1] + face[2]).normalized(); }

}  // namespace

GeodesicDome::GeodesicDome(int sky_lights) {
  if (std::ranges::count(kDomeLightCounts, sky_lights) == 0) {
    throw std::invalid_argument("a geodesic dome has 40, 160 or 360 lights, not " +
                                std::to_string(sky_lights));
  }
  const auto cuts = static_cast<int>(std::lround(std::sqrt(sky_lights / 10.0)));
  for (const DomeFace& side : UpperIcosahedron()) {
    for (const DomeFace& face : CutFace(side, cuts)) {
      if (MiddleOf(face).z() < 0) continue;
      Light& light = lights_.emplace_back();
      light.direction = MiddleOf(face);
      std::ranges::transform(CutFace(face, 2), light.rays.begin(), MiddleOf);
    }
  }
  for (Light light : std::vector(lights_)) {
    light.direction.z() *= -1;
    for (Eigen::Vector3f& ray : light.rays) ray.z() *= -1;
    lights_.push_back(light);
  }
}

std::size_t GeodesicDome::Nearest(const Eigen::Vector3f& direction) const {
  const std::size_t first = direction.z() > 0 ? 0 : sky_lights();
  std::size_t nearest = first;
  float best = -1;
  for (std::size_t i = first; i < first + sky_lights(); ++i) {
    if (const float cosine = lights_[i].direction.dot(direction); cosine > best) {
      best = cosine;
      nearest = i;
    }
  }
  return nearest;
}

}  // namespace gnomon::render
