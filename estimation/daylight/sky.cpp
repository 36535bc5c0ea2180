#include "estimation/daylight/sky.h"

#include <Eigen/Geometry>
#include <algorithm>

namespace gnomon {
namespace {

// Both are those of the CIE standard clear sky.
constexpr float kAureoleFalloffPerRadian = 3;
constexpr float kHorizonDepth = 0.32F;
/// Forward scattering by haze, which the standard skies leave to the sun.
constexpr float kCoronaFalloffPerRadian = 12;

constexpr int kIntegrationDirections = 1024;

/// Steps by the golden angle, which leaves no two turns close.
float SpiralTurn(int index) {
  constexpr double kGoldenTurn = 2 - std::numbers::phi;
  const double turns = index * kGoldenTurn;
  return 2 * kPi * static_cast<float>(turns - std::floor(turns));
}

}  // namespace

Eigen::Matrix<float, 3, 4> SkyShape::Shares() const {
  Eigen::Matrix<float, 3, 4> shares;
  shares << 1 - aureole - horizon - corona, aureole, horizon, corona;
  return shares;
}

SkyBasis::SkyBasis(const Eigen::Vector3f& sun_in_world) : sun_in_world_(sun_in_world) {
  // The floor keeps the scales finite when the sun is far below the horizon.
  SkyParts irradiances = SkyParts::Constant(1e-20F);
  for (int i = 0; i < kIntegrationDirections; ++i) {
    const DomeSample sample = SampleAboutSun(sun_in_world, i, kIntegrationDirections);
    irradiances += Radiances(sample.direction) * sample.direction.z() * sample.solid_angle;
  }
  irradiances[0] = kPi;
  scales_ = irradiances.cwiseInverse();
}

SkyParts SkyBasis::Radiances(const Eigen::Vector3f& direction_in_world) const {
  if (direction_in_world.z() <= 0) return SkyParts::Zero();
  const float from_sun = std::acos(std::clamp(direction_in_world.dot(sun_in_world_), -1.0F, 1.0F));
  return scales_.cwiseProduct(SkyParts(1, std::exp(-kAureoleFalloffPerRadian * from_sun),
                                       1 - std::exp(-kHorizonDepth / direction_in_world.z()),
                                       std::exp(-kCoronaFalloffPerRadian * from_sun)));
}

Sky::Sky(const Rgb& irradiance, const SkyShape& shape, const Eigen::Vector3f& sun_in_world)
    : basis_(sun_in_world), rgb_from_parts_(irradiance.matrix().asDiagonal() * shape.Shares()) {}

Rgb Sky::Radiance(const Eigen::Vector3f& direction_in_world) const {
  return (rgb_from_parts_ * basis_.Radiances(direction_in_world)).array().max(0);
}

DomeSample SampleAboutSun(const Eigen::Vector3f& sun, int index, int count) {
  // The angle from the sun grows as the square of the index.
  const float place = (static_cast<float>(index) + 0.5F) / static_cast<float>(count);
  const float from_sun = kPi * place * place;
  const float turn = SpiralTurn(index);
  const Eigen::Vector3f across = sun.unitOrthogonal();
  const Eigen::Vector3f aside = std::cos(turn) * across + std::sin(turn) * sun.cross(across);
  return {std::cos(from_sun) * sun + std::sin(from_sun) * aside,
          2 * kPi * std::sin(from_sun) * 2 * kPi * place / static_cast<float>(count)};
}

Eigen::Vector3f CosineWeightedDirection(int index, int count) {
  const float area = (static_cast<float>(index) + 0.5F) / static_cast<float>(count);
  const float radius = std::sqrt(area);
  return {radius * std::cos(SpiralTurn(index)), radius * std::sin(SpiralTurn(index)), std::sqrt(1 - area)};
}

}  // namespace gnomon
