#include "estimation/daylight/harmonics.h"

#include <vector>

namespace gnomon {
namespace {

using Nine = std::array<float, 9>;

constexpr Nine kNormalisation = {0.28209479F, 0.48860251F, 0.48860251F, 0.48860251F, 1.09254843F,
                                 1.09254843F, 0.31539157F, 1.09254843F, 0.54627422F};

/// What a matte surface makes of each band (Ramamoorthi and Hanrahan).
constexpr Nine kCosineLobe = {kPi,     2 * kPi / 3, 2 * kPi / 3, 2 * kPi / 3, kPi / 4,
                              kPi / 4, kPi / 4,     kPi / 4,     kPi / 4};

Nine PolynomialsAt(const Eigen::Vector3f& direction) {
  const float x = direction.x();
  const float y = direction.y();
  const float z = direction.z();
  return {1, y, z, x, x * y, y * z, 3 * z * z - 1, x * z, x * x - y * y};
}

struct SphereNode {
  Eigen::Vector3f direction;
  Nine weights;  ///< Each harmonic there, times the node's solid angle.
};

SphereNode NodeAt(const Eigen::Vector3f& direction, float solid_angle) {
  Nine weights = PolynomialsAt(direction);
  for (size_t i = 0; i < weights.size(); ++i) weights[i] *= kNormalisation[i] * solid_angle;
  return {direction, weights};
}

void AddNode(const SphereNode& node, const Rgb& radiance, Harmonics& harmonics) {
  for (size_t i = 0; i < harmonics.size(); ++i) harmonics[i] += node.weights[i] * radiance;
}

/// Gauss-Legendre nodes in z for each hemisphere, so that the step at the horizon is integrated exactly.
const std::vector<SphereNode>& SphereNodes() {
  static const std::vector<SphereNode> kNodes = [] {
    constexpr int kAzimuths = 32;
    constexpr std::array<std::pair<float, float>, 10> kHeightsAndWeights = {{{0.0130467F, 0.0333357F},
                                                                             {0.0674683F, 0.0747257F},
                                                                             {0.1602952F, 0.1095432F},
                                                                             {0.2833023F, 0.1346334F},
                                                                             {0.4255628F, 0.1477621F},
                                                                             {0.5744372F, 0.1477621F},
                                                                             {0.7166977F, 0.1346334F},
                                                                             {0.8397048F, 0.1095432F},
                                                                             {0.9325317F, 0.0747257F},
                                                                             {0.9869533F, 0.0333357F}}};
    std::vector<SphereNode> nodes;
    for (const auto& [z, weight] : kHeightsAndWeights) {
      for (int step = 0; step < kAzimuths; ++step) {
        const float azimuth = 2 * kPi * static_cast<float>(step) / kAzimuths;
        const float level = std::sqrt(1 - z * z);
        for (const float up : {z, -z}) {
          nodes.push_back(NodeAt({level * std::cos(azimuth), level * std::sin(azimuth), up},
                                 weight * 2 * kPi / kAzimuths));
        }
      }
    }
    return nodes;
  }();
  return kNodes;
}

template <typename Radiance>
Harmonics ProjectOnHarmonics(const Radiance& radiance_along) {
  Harmonics harmonics;
  harmonics.fill(Rgb::Zero());
  for (const SphereNode& node : SphereNodes()) AddNode(node, radiance_along(node.direction), harmonics);
  return harmonics;
}

Rgb SumOfPolynomials(const Harmonics& coefficients, const Eigen::Vector3f& direction) {
  const Nine polynomials = PolynomialsAt(direction);
  Rgb sum = Rgb::Zero();
  for (size_t i = 0; i < coefficients.size(); ++i) sum += coefficients[i] * polynomials[i];
  return sum;
}

Harmonics EachScaled(Harmonics harmonics, const Nine& factors) {
  for (size_t i = 0; i < harmonics.size(); ++i) harmonics[i] *= factors[i];
  return harmonics;
}

}  // namespace

Harmonics AmbientHarmonics(const Rgb& sky_irradiance, const SkyShape& shape,
                           const Eigen::Vector3f& sun_in_world, const Rgb& ground_radiance) {
  const SkyBasis basis(sun_in_world);
  const Eigen::Matrix<float, 3, 4> rgb_from_parts = sky_irradiance.matrix().asDiagonal() * shape.Shares();
  Harmonics harmonics = ProjectOnHarmonics([&](const Eigen::Vector3f& direction) -> Rgb {
    if (direction.z() <= 0) return ground_radiance;
    return rgb_from_parts.leftCols<3>() * basis.Radiances(direction).head<3>();
  });
  // The corona would slip between the nodes. Half of these samples reach 45° from the sun, where it has
  // ended.
  constexpr int kCoronaSamples = 256;
  for (int index = 0; index < kCoronaSamples / 2; ++index) {
    const auto [direction, solid_angle] = SampleAboutSun(sun_in_world, index, kCoronaSamples);
    AddNode(NodeAt(direction, solid_angle), rgb_from_parts.col(3) * basis.Radiances(direction)[3], harmonics);
  }
  return harmonics;
}

Harmonics InOtherAxes(const Harmonics& harmonics, const Eigen::Matrix3f& target_from_source) {
  const Harmonics coefficients = EachScaled(harmonics, kNormalisation);
  return ProjectOnHarmonics([&](const Eigen::Vector3f& in_target) {
    return SumOfPolynomials(coefficients, target_from_source.transpose() * in_target);
  });
}

Harmonics IrradiancePolynomial(const Harmonics& harmonics) {
  return EachScaled(EachScaled(harmonics, kNormalisation), kCosineLobe);
}

Rgb IrradianceOn(const Harmonics& harmonics, const Eigen::Vector3f& normal) {
  return SumOfPolynomials(IrradiancePolynomial(harmonics), normal);
}

}  // namespace gnomon
