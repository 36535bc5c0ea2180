#pragma once

#include <vector>

#include "simulation/random/random_scene.h"

namespace gnomon::evaluation {

/// Counts of pixels, for a mask against the truth.
struct MaskTally {
  double found = 0;
  double right = 0;  ///< Of those found, within 2 pixels of the truth.
  double wanted = 0;
  double recalled = 0;

  void Add(const cv::Mat& mask, const cv::Mat& truth);
  MaskTally& operator+=(const MaskTally& other);
  /// The harmonic mean of precision and recall, 0..1.
  double F() const;
};

/// One filming of one scene, over its frames after the first two seconds.
struct SceneScore {
  float right = 0;  ///< Share of the frames that give the true weather.
  float wrong = 0;  ///< Share that give the opposite; the rest give no light.
  /// Medians over the frames that give a light, absent if none does: LightError, scale included, and the
  /// worst channel of `shadow`.
  std::optional<float> light_error;
  std::optional<float> shadow_error;
  /// Of the frames that give a light: the share whose error bar holds the true green `shadow`, the same for
  /// the irradiance of level ground, and the median of the former bar less 1.
  std::optional<float> covered;
  std::optional<float> strength_covered;
  std::optional<float> width;
  MaskTally shadows;
  MaskTally movers;
};

/// Runs an estimator for each filming over `seconds` of the scene, at ten frames a second.
std::vector<SceneScore> Evaluate(const simulation::RandomScene& scene,
                                 std::span<const simulation::Filming> filmings, int seconds);

}  // namespace gnomon::evaluation
