#pragma once

#include <array>

#include "render/planes/geodesic_dome.h"
#include "render/sphere_map.h"

namespace gnomon::render {

/// One light of the dome in one frame, laid out as lights.glsl has it.
struct LightWeight {
  Eigen::Vector4f direction = Eigen::Vector4f::Zero();  ///< In the model's frame: the mean of its light.
  Eigen::Array4f open = Eigen::Array4f::Zero();     ///< Irradiance on a surface that faces it; Kakuta's S.
  Eigen::Array4f blocked = Eigen::Array4f::Zero();  ///< The same, when the lit model is seen in its place.
};

/// Irradiance on surfaces that face east, west, north, south, up and down.
using AmbientCube = std::array<Rgb, 6>;

/// All that a new estimate changes about a model's ambient light.
struct DomeWeights {
  std::vector<LightWeight> lights;
  AmbientCube ambient;  ///< Of the surroundings, in the world.
  AmbientCube lost;     ///< What would be lost of that, were the model all that a surface sees.
};

/// The sun on a model.
struct SunOnModel {
  Eigen::Vector3f direction_in_world;
  Rgb irradiance;
};

/// Integrates the surroundings into one weight for each light.
DomeWeights WeighLights(const GeodesicDome& dome, const Eigen::Matrix3f& world_from_model,
                        const SphereMap& surroundings, const SunOnModel& sun, const Rgb& albedo);

}  // namespace gnomon::render
