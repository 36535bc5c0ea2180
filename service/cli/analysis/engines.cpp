#include "service/cli/analysis/engines.h"

#include <Eigen/Geometry>
#include <nlohmann/json.hpp>

#include "estimation/daylight/harmonics.h"

namespace gnomon::analysis {
namespace {

/// Keeps its keys in order, and prints no more digits than a float has.
using Json = nlohmann::basic_json<nlohmann::ordered_map, std::vector, std::string, bool, std::int64_t,
                                  std::uint64_t, float>;

struct Axes {
  const char* description;
  Eigen::Matrix3f engine_from_world;
};

Axes AxesOf(Engine engine) {
  if (engine == Engine::kUnity)
    return {"x east, y up, z north", Eigen::Matrix3f{{1, 0, 0}, {0, 0, 1}, {0, 1, 0}}};
  if (engine == Engine::kUnreal)
    return {"x north, y east, z up", Eigen::Matrix3f{{0, 1, 0}, {1, 0, 0}, {0, 0, 1}}};
  return {"x east, y up, z south", Eigen::Matrix3f{{1, 0, 0}, {0, 0, 1}, {0, -1, 0}}};
}

template <typename Numbers>
Json ListOf(const Numbers& numbers) {
  return std::vector<float>(numbers.data(), numbers.data() + numbers.size());
}

/// Engines take a light as a colour of at most 1, and an intensity.
Json ColourAndIntensity(const Rgb& irradiance) {
  const float intensity = irradiance.maxCoeff();
  return {{"color", ListOf(intensity > 0 ? Rgb(irradiance / intensity) : Rgb(Rgb::Ones()))},
          {"intensity", intensity}};
}

Harmonics HarmonicsFor(const Environment& environment, Engine engine) {
  const Harmonics in_world =
      AmbientHarmonics(environment.light.sky, environment.sky_shape,
                       DirectionInWorld(environment.sun_direction), environment.ground_radiance);
  Harmonics harmonics = InOtherAxes(in_world, AxesOf(engine).engine_from_world);
  if (engine == Engine::kFilament) {
    for (size_t odd = 1; odd < harmonics.size(); odd += 2) harmonics[odd] *= -1;
  } else if (engine == Engine::kUnity) {
    harmonics = IrradiancePolynomial(harmonics);
    for (Rgb& coefficient : harmonics) coefficient /= kPi;
  }
  return harmonics;
}

Json CameraNode(const Pose& pose) {
  const Eigen::Matrix3f gltf_from_world = AxesOf(Engine::kThreeJs).engine_from_world;
  // A glTF camera has y up and looks along -z.
  const Eigen::Quaternionf rotation(
      Eigen::Matrix3f(gltf_from_world * WorldFromCamera(pose) * Eigen::Vector3f(1, -1, -1).asDiagonal()));
  return {{"name", "Camera"},
          {"camera", 0},
          {"translation", {0.0, pose.height_m, 0.0}},
          {"rotation", ListOf(rotation.coeffs())}};
}

/// glTF has no principal point, so the whole pinhole goes along as extras.
Json Lens(const Intrinsics& pinhole, cv::Size size) {
  const double half_width = size.width / (2 * pinhole.fx);
  const double half_height = size.height / (2 * pinhole.fy);
  return {{"type", "perspective"},
          {"perspective",
           {{"yfov", 2 * std::atan(half_height)}, {"aspectRatio", half_width / half_height}, {"znear", 0.1}}},
          {"extras",
           {{"width", size.width},
            {"height", size.height},
            {"fx", pinhole.fx},
            {"fy", pinhole.fy},
            {"cx", pinhole.cx},
            {"cy", pinhole.cy}}}};
}

}  // namespace

std::string LightForEngine(const Environment& environment, Engine engine) {
  const Axes axes = AxesOf(engine);
  const Eigen::Vector3f to_sun = axes.engine_from_world * DirectionInWorld(environment.sun_direction);
  Json light = {{"axes", axes.description}, {"sun", ColourAndIntensity(environment.light.sun)}};
  light["sun"]["towardsSun"] = ListOf(to_sun);
  light["sun"]["lightDirection"] = ListOf(Eigen::Vector3f(-to_sun));
  if (engine != Engine::kUnreal) {
    for (const Rgb& coefficient : HarmonicsFor(environment, engine))
      light["harmonics"].push_back(ListOf(coefficient));
  }
  return light.dump();
}

std::string GltfScene(const Environment& environment, const Rig& rig, const PartialPose& pose) {
  constexpr const char* kLights = "KHR_lights_punctual";
  Json sun = ColourAndIntensity(environment.light.sun);
  sun["type"] = "directional";
  sun["name"] = "Sun";
  // The light shines along its node's -z, which starts out towards the north.
  const SkyAngles& angles = environment.sun_direction;
  const Eigen::Quaterniond turn =
      Eigen::AngleAxisd(Radians(180 - angles.azimuth_deg), Eigen::Vector3d::UnitY()) *
      Eigen::AngleAxisd(Radians(-angles.elevation_deg), Eigen::Vector3d::UnitX());

  Json gltf = {{"asset", {{"version", "2.0"}, {"generator", "Gnomon"}}}, {"scene", 0}};
  gltf["extensionsUsed"].push_back(kLights);
  gltf["extensions"][kLights]["lights"].push_back(sun);
  gltf["nodes"][0] = {{"name", "Sun"}, {"rotation", ListOf(turn.coeffs())}};
  gltf["nodes"][0]["extensions"][kLights]["light"] = 0;
  gltf["scenes"][0]["nodes"].push_back(0);
  if (const std::optional<Pose> whole = WholePose(pose); whole && rig.intrinsics) {
    gltf["cameras"].push_back(Lens(*rig.intrinsics, rig.size));
    gltf["nodes"].push_back(CameraNode(*whole));
    gltf["scenes"][0]["nodes"].push_back(1);
  }
  return gltf.dump(2);
}

}  // namespace gnomon::analysis
