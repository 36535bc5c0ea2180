#pragma once

#include "render/app/scene.h"
#include "render/shot.h"

namespace gnomon::render {

/// A scene with its models loaded and prepared.
class StagedScene {
 public:
  /// Shows a progress bar for each model that the cache lacks. `cache_folder` may be empty.
  StagedScene(Scene described, int sky_lights, std::filesystem::path cache_folder);

  /// Prepares the entries that are new, or whose shape has changed. Returns whether there were any. If one
  /// cannot be prepared, the scene's entries go back to what they were at the last call, and it throws.
  bool Refresh();

  /// Puts the models that have no place yet in a row, from `start` along the unit vector `along`.
  void PlaceInRow(const Eigen::Vector2f& start, const Eigen::Vector2f& along);

  /// Puts those with a pixel on the ground there, and any others ahead of the camera. Both stay at their
  /// pixels while the camera's lens and height are still being solved. Throws if a pixel shows no ground.
  void PlaceInView(const Shot& shot);

  /// On its first call, logs each model that is outside the picture.
  void WarnOnceOfUnseenModels(const Shot& shot);

  /// Of all the models, on level ground.
  Eigen::AlignedBox3f Bounds() const;

  /// Any entry of the scene, as it was last prepared, at the present time.
  StagedModel Staged(std::size_t index) const;
  Stage stage() const;
  bool Moves() const;

  Scene scene;
  double time_s = 0;  ///< Of the animations and the key frames.

 private:
  int sky_lights_;
  std::filesystem::path cache_folder_;
  std::vector<SceneModel> refreshed_;  ///< The scene's entries at the last Refresh().
  std::vector<std::shared_ptr<const PreparedModel>> prepared_;  ///< One for each of those.
  std::optional<View> view_;
  std::vector<Eigen::Vector2f> places_by_pixel_;  ///< Where PlaceInView() has put models.
  bool has_looked_ = false;
};

/// gnomon/models under $XDG_CACHE_HOME or ~/.cache; empty if neither is set.
std::filesystem::path DefaultCacheFolder();

}  // namespace gnomon::render
