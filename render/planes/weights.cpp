#include "render/planes/weights.h"

namespace gnomon::render {
namespace {

/// Unlike a ball in free space, a model shades itself and the ground that lights it.
constexpr float kUnshadedShare = 0.8F;

/// The mean irradiance over the visible half of a ball, from a unit light at this cosine to the viewer: the
/// first three Legendre terms of Lambert's phase function.
float BallPhase(float cosine) {
  return std::max(0.25F + cosine / 3 + 5.0F / 128 * (3 * cosine * cosine - 1), 0.0F);
}

void AddToCube(const Eigen::Vector3f& direction, const Rgb& irradiance, AmbientCube& cube) {
  for (unsigned axis = 0; axis < 3; ++axis) {
    cube[2 * axis + (direction[axis] < 0 ? 1 : 0)] += std::abs(direction[axis]) * irradiance;
  }
}

}  // namespace

DomeWeights WeighLights(const GeodesicDome& dome, const Eigen::Matrix3f& world_from_model,
                        const SphereMap& surroundings, const SunOnModel& sun, const Rgb& albedo) {
  DomeWeights weights{.lights = std::vector<LightWeight>(dome.lights().size()), .ambient = {}, .lost = {}};
  weights.ambient.fill(Rgb::Zero());
  weights.lost.fill(Rgb::Zero());
  std::vector<float> solid_angles(weights.lights.size());
  Rgb total = Rgb::Zero();
  Eigen::Matrix3f moment = Eigen::Matrix3f::Zero();  // Channels by axes of the model.
  SphereGrid(surroundings.size())
      .ForEach([&](cv::Point pixel, const Eigen::Vector3f& in_world, float solid_angle) {
        const Eigen::Vector3f direction = world_from_model.transpose() * in_world;
        const Rgb irradiance = RgbOf(surroundings(pixel)) * solid_angle;
        const std::size_t i = dome.Nearest(direction);
        weights.lights[i].open.head<3>() += irradiance;
        weights.lights[i].direction.head<3>() += irradiance.sum() * direction;
        solid_angles[i] += solid_angle;
        total += irradiance;
        moment += irradiance.matrix() * direction.transpose();
        AddToCube(in_world, irradiance, weights.ambient);
      });
  for (std::size_t i = 0; i < weights.lights.size(); ++i) {
    LightWeight& light = weights.lights[i];
    // The direction is left a little short, which makes the light exact for a surface that sees all of it.
    const float sum = light.open.sum();
    light.direction.head<3>() =
        sum > 0 ? Eigen::Vector3f(light.direction.head<3>() / sum) : dome.lights()[i].direction;
    const Eigen::Vector3f& direction = dome.lights()[i].direction;
    const Eigen::Vector3f in_world = world_from_model * direction;
    const Rgb on_model = (total / 4 - (moment * direction).array() / 3).max(0) +
                         sun.irradiance * BallPhase(-in_world.dot(sun.direction_in_world));
    light.blocked.head<3>() = kUnshadedShare * albedo / kPi * on_model * solid_angles[i];
    AddToCube(in_world, (light.open - light.blocked).head<3>(), weights.lost);
  }
  return weights;
}

}  // namespace gnomon::render
