#include "estimation/daylight/sky.h"

#include <algorithm>

namespace gnomon {
namespace {

// Both are those of the CIE standard clear sky.
constexpr float kAureoleFalloffPerRadian = 3;
constexpr float kHorizonDepth = 0.32F;

constexpr int kIntegrationDirections = 512;

}  // namespace

SkyBasis::SkyBasis(const Eigen::Vector3f& sun_in_world) : sun_in_world_(sun_in_world) {
  Eigen::Vector3f sum = Eigen::Vector3f::Zero();
  for (int i = 0; i < kIntegrationDirections; ++i) {
    sum += Radiances(CosineWeightedDirection(i, kIntegrationDirections));
  }
  scales_ = (sum * kPi / kIntegrationDirections).cwiseInverse();
}

Eigen::Vector3f SkyBasis::Radiances(const Eigen::Vector3f& direction_in_world) const {
  if (direction_in_world.z() <= 0) return Eigen::Vector3f::Zero();
  const float from_sun = std::acos(std::clamp(direction_in_world.dot(sun_in_world_), -1.0F, 1.0F));
  return scales_.cwiseProduct(Eigen::Vector3f(1, std::exp(-kAureoleFalloffPerRadian * from_sun),
                                              1 - std::exp(-kHorizonDepth / direction_in_world.z())));
}

Sky::Sky(const Rgb& irradiance, const SkyShape& shape, const Eigen::Vector3f& sun_in_world)
    : basis_(sun_in_world) {
  rgb_from_parts_.col(0) = irradiance * (1 - shape.aureole - shape.horizon);
  rgb_from_parts_.col(1) = irradiance * shape.aureole;
  rgb_from_parts_.col(2) = irradiance * shape.horizon;
}

Rgb Sky::Radiance(const Eigen::Vector3f& direction_in_world) const {
  return (rgb_from_parts_ * basis_.Radiances(direction_in_world)).array().max(0);
}

Eigen::Vector3f CosineWeightedDirection(int index, int count) {
  constexpr double kGoldenAngle = 2 * std::numbers::pi * (2 - std::numbers::phi);
  const float area = (static_cast<float>(index) + 0.5F) / static_cast<float>(count);
  const auto turn = static_cast<float>(std::fmod(index * kGoldenAngle, 2 * std::numbers::pi));
  const float radius = std::sqrt(area);
  return {radius * std::cos(turn), radius * std::sin(turn), std::sqrt(1 - area)};
}

}  // namespace gnomon
