#include "service/cli/analysis/engines.h"

#include <Eigen/Geometry>
#include <nlohmann/json.hpp>

#include "service/engines/conventions.h"

namespace gnomon::analysis {
namespace {

/// Keeps its keys in order, and prints no more digits than a float has.
using Json = nlohmann::basic_json<nlohmann::ordered_map, std::vector, std::string, bool, std::int64_t,
                                  std::uint64_t, float>;

template <typename Numbers>
Json ListOf(const Numbers& numbers) {
  return std::vector<float>(numbers.data(), numbers.data() + numbers.size());
}

Json JsonOf(const ColourAndIntensity& light) {
  return {{"color", ListOf(light.colour)}, {"intensity", light.intensity}};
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
  const EngineLight ready = LightIn(engine, environment);
  Json light = {{"axes", AxesOf(engine).description}, {"sun", JsonOf(ready.sun)}, {"sky", JsonOf(ready.sky)}};
  light["sun"]["colorSrgb"] = ListOf(ready.sun.SrgbColour());
  light["sun"]["temperature"] = ready.sun.Temperature();
  light["sun"]["rotation"] = ListOf(ready.sun_rotation_deg);
  light["sun"]["towardsSun"] = ListOf(ready.towards_sun);
  light["sun"]["lightDirection"] = ListOf(Eigen::Vector3f(-ready.towards_sun));
  light["sky"]["colorSrgb"] = ListOf(ready.sky.SrgbColour());
  if (ready.harmonics) {
    for (const Rgb& coefficient : *ready.harmonics) light["harmonics"].push_back(ListOf(coefficient));
  }
  return light.dump();
}

std::string GltfScene(const Environment& environment, const Rig& rig, const PartialPose& pose) {
  constexpr const char* kLights = "KHR_lights_punctual";
  Json sun = JsonOf(ColourAndIntensity(environment.light.sun));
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
