#include "simulation/random/perez_sky.h"

#include <Eigen/Geometry>

#include "estimation/daylight/sky.h"
#include "simulation/random/noise.h"

namespace gnomon::simulation {

PerezSky::PerezSky(Dice& dice, const Eigen::Vector3f& sun)
    : sun_(sun),
      gradation_(dice.Chance(0.6F) ? dice.Uniform(-0.95F, 0) : dice.Uniform(0, 4)),
      gradation_depth_(dice.Uniform(0.25F, 0.8F)),
      glow_core_(dice.LogUniform(0.03F, 0.15F)),
      glow_power_(dice.Uniform(1.7F, 2.6F)),
      clouds_(dice.Uniform(0, 0.8F)),
      seed_(dice.Bits()) {
  // The rays are drawn from many samples in proportion to their light, of which the glow has a third.
  constexpr int kSamples = 4096;
  const Eigen::Array2f importance(1.0F / 3, 2.0F / 3);
  std::vector<std::pair<Eigen::Vector3f, Eigen::Array2f>> samples;
  Eigen::Array2f total = Eigen::Array2f::Zero();
  for (int i = 0; i < kSamples; ++i) {
    const DomeSample sample = SampleAboutSun(sun, i, kSamples);
    if (sample.direction.z() <= 0) continue;
    samples.emplace_back(sample.direction,
                         GlowAndDome(sample.direction) * sample.direction.z() * sample.solid_angle);
    total += samples.back().second;
  }
  scales_ = total.inverse();

  constexpr size_t kRays = kPatterns * kRaysPerPattern;
  size_t drawn = 0;
  float passed = 0;
  Eigen::Array2f drawn_total = Eigen::Array2f::Zero();
  for (const auto& [direction, irradiance] : samples) {
    const float chance = (irradiance * scales_ * importance).sum();
    for (passed += chance; drawn < kRays && static_cast<float>(drawn) + 0.5F < passed * kRays; ++drawn) {
      const Eigen::Array2f shares = irradiance * scales_ / chance;
      rays_[drawn * 7 % kPatterns][drawn / kPatterns] = {direction, shares[0], shares[1]};
      drawn_total += shares / kPatterns;
    }
  }
  const float disc = static_cast<float>(Radians(kSunAngularRadiusDeg)) * dice.LogUniform(1, 3);
  const Eigen::Quaternionf onto_sun = Eigen::Quaternionf(
      Eigen::AngleAxisf(std::acos(sun.z()), Eigen::Vector3f(-sun.y(), sun.x(), 0).normalized()));
  for (size_t pattern = 0; pattern < kPatterns; ++pattern) {
    for (Ray& ray : rays_[pattern])
      ray = {ray.direction, ray.glow / drawn_total[0], ray.dome / drawn_total[1]};
    const Eigen::Vector3f spot = disc * CosineWeightedDirection(static_cast<int>(pattern), kPatterns);
    sun_rays_[pattern] = onto_sun * Eigen::Vector3f(spot.x(), spot.y(), 1).normalized();
  }
}

Eigen::Array2f PerezSky::GlowAndDome(const Eigen::Vector3f& direction) const {
  const float up = std::max(direction.z(), 0.01F);
  const float cloud =
      clouds_ * ValueNoise(2 * direction.x() / (up + 0.3F), 2 * direction.y() / (up + 0.3F), seed_);
  return scales_ * Eigen::Array2f(std::pow(glow_core_ + (direction - sun_).norm(), -glow_power_),
                                  (1 + gradation_ * std::exp(-gradation_depth_ / up)) * (1 + cloud));
}

PerLight PerezSky::Radiance(const Eigen::Vector3f& direction) const {
  PerLight radiance = PerLight::Zero();
  radiance.middleCols<2>(kGlowLight).rowwise() = GlowAndDome(direction).transpose();
  return radiance;
}

}  // namespace gnomon::simulation
