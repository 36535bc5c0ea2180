#pragma once

#include "camera/rig.h"
#include "estimation/photometry/noise_profile.h"

namespace gnomon {

/// The green levels of one ground in the sun and in open shade, and the veil's part in the latter's light.
struct ShadeLevels {
  float sunlit;
  float shaded;
  float veil_share;
};

/// The most probable of the CurveShapes(), given the camera's noise and the darkest skies that it has shown.
class CurveEstimator {
 public:
  explicit CurveEstimator(const Rig& rig);

  NoiseProfile& noise() { return noise_; }

  /// Counts against the curves that make this sky darker than air can be. `sun_up` is the sine of the sun's
  /// elevation.
  void ObserveClearSky(const ShadeLevels& levels, float sun_up, Seconds interval);

  /// Weighs the evidence anew, for sunlit ground of this green level. Returns whether the curve has changed.
  bool Revise(float sunlit_level);

  Response response() const { return Shaped(nominal_, CurveShapes()[chosen_]); }

  // What the curve leaves in doubt, at the last revision.
  /// As a share of the logarithm of a shadow.
  float shadow_deviation() const { return shadow_deviation_; }
  float sunlit_deviation_log() const { return sunlit_deviation_log_; }

 private:
  Response nominal_;
  std::vector<float> prior_costs_;
  std::vector<float> sky_costs_;
  Seconds sky_watched_{};
  NoiseProfile noise_;
  std::vector<float> noise_costs_;
  double fitted_pairs_ = 0;
  size_t chosen_;
  float shadow_deviation_ = 0;
  float sunlit_deviation_log_ = 0;
};

}  // namespace gnomon
