#pragma once

#include <filesystem>

#include "render/model/load_model.h"
#include "render/shot.h"
#include "render/stage.h"

namespace gnomon::render {

// What flags and scene files accept.
inline constexpr double kFarthestPlaceM = 1e4;
inline constexpr double kLeastFactor = 1e-6;  ///< Of a scale, a unit or a height.
inline constexpr double kMostFactor = 1e4;

inline constexpr float kNarrowestConeDeg = 2;
inline constexpr float kWidestConeDeg = 170;

/// One model as the user describes it.
struct SceneModel {
  std::filesystem::path file;  ///< Empty for the built-in pawn.
  ModelOptions options;
  Placement placement;
  bool is_placed = false;  ///< If not, it goes on the ground ahead of the camera.
};

/// What flags or a scene file ask for.
struct Scene {
  std::vector<SceneModel> models;
  std::optional<SpotLight> spot;
};

/// Throws an error that names the line and the cause.
Scene ReadSceneFile(const std::filesystem::path& file);

/// Replaces the file atomically, and only with what `ReadSceneFile` accepts. Model paths are written relative
/// to it.
void WriteSceneFile(const std::filesystem::path& file, const Scene& scene);

/// A scene with its models loaded and prepared.
class StagedScene {
 public:
  /// Shows a progress bar for each model that the cache lacks. `cache_folder` may be empty.
  StagedScene(Scene described, int sky_lights, const std::filesystem::path& cache_folder);

  /// Puts the models that have no place yet in a row, from `start` along the unit vector `along`.
  void PlaceInRow(const Eigen::Vector2f& start, const Eigen::Vector2f& along);

  /// On its first call, logs each model that is outside the picture.
  void WarnOnceOfUnseenModels(const Shot& shot);

  /// Of all the models, on level ground.
  Eigen::AlignedBox3f Bounds() const;

  Stage stage() const;

  Scene scene;

 private:
  std::vector<std::shared_ptr<const PreparedModel>> prepared_;  ///< One for each of the scene's models.
  bool has_looked_ = false;
};

/// gnomon/models under $XDG_CACHE_HOME or ~/.cache; empty if neither is set.
std::filesystem::path DefaultCacheFolder();

}  // namespace gnomon::render
