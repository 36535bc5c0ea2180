#pragma once

#include <filesystem>

#include "render/model/load_model.h"
#include "render/model/solids.h"
#include "render/stage.h"

namespace gnomon::render {

// What flags and scene files accept.
inline constexpr double kFarthestPlaceM = 1e4;
inline constexpr double kFarthestPixel = 1e5;
inline constexpr double kLeastFactor = 1e-6;  ///< Of a scale, a unit or a height.
inline constexpr double kMostFactor = 1e4;

inline constexpr float kMostShadowDensity = 4;
inline constexpr float kMostBrightness = 100;

inline constexpr float kNarrowestConeDeg = 2;
inline constexpr float kWidestConeDeg = 170;

enum class Role { kModel, kStandIn, kExcavation };

/// Where a model is at one time, against its own placement: scales multiply, and the rest adds up.
struct KeyFrame {
  double time_s = 0;
  Placement change;

  bool operator==(const KeyFrame&) const = default;
};

/// One model, stand-in or excavation as the user describes it, or one solid of its cut.
struct SceneModel {
  std::filesystem::path file;  ///< Without it or a primitive, it is the built-in pawn.
  ModelOptions options;
  Placement placement;
  bool is_placed = false;  ///< If not, it goes on the ground at `at_pixel`, or else ahead of the camera.
  std::optional<Eigen::Vector2f> at_pixel = {};

  Role role = Role::kModel;
  std::optional<Primitive> primitive = {};
  std::optional<Eigen::Vector3f> colour = {};  ///< Linear albedo, in place of its materials.
  float tilt_deg = 0;                          ///< Its top leans north, before it is turned.
  float brightness = 1;
  std::vector<KeyFrame> keys = {};  ///< In order of time.
  bool loops = false;

  std::vector<SceneModel> parts = {};     ///< The other solids of its cut, placed in its own frame.
  Operation operation = Operation::kAdd;  ///< Of such a part.

  /// With its key frames.
  Placement PlacementAt(double time_s) const;

  bool operator==(const SceneModel&) const = default;
};

/// What is set by hand in place of the estimated light.
struct LightOverride {
  std::optional<float> azimuth_deg;
  std::optional<float> elevation_deg;
  std::optional<Eigen::Vector3f> sun;  ///< Irradiance, in the units of an estimate.
  std::optional<Eigen::Vector3f> sky;

  bool operator==(const LightOverride&) const = default;
};

/// What flags or a scene file ask for.
struct Scene {
  std::vector<SceneModel> models;
  std::optional<SpotLight> spot;
  float shadow_density = 1;
  LightOverride light = {};
};

/// Throws an error that names the line and the cause.
Scene ReadSceneFile(const std::filesystem::path& file);

/// Replaces the file atomically, and only with what `ReadSceneFile` accepts. Model paths are written relative
/// to it.
void WriteSceneFile(const std::filesystem::path& file, const Scene& scene);

}  // namespace gnomon::render
