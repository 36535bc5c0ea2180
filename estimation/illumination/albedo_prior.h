#pragma once

#include "estimation/numbers.h"

namespace gnomon {

/// The ground's albedo where the rig states none: a usual one, narrowed by the sky in view.
class AlbedoPrior {
 public:
  /// Takes the albedo at which the sky in view would give the sky's measured share of the light.
  void Observe(float albedo_by_sky, float blend) {
    constexpr float kPriorVariance = Square(kAlbedo.unknown_deviation_log);
    constexpr float kGain = kPriorVariance / (kPriorVariance + Square(kAlbedo.by_sky_deviation_log));
    // Further off, it is no sky that is in view.
    constexpr float kReach = 3 * kAlbedo.unknown_deviation_log;
    over_usual_log_ += blend * (kGain * std::clamp(std::log(albedo_by_sky / kAlbedo.usual), -kReach, kReach) -
                                over_usual_log_);
    narrowing_ += blend * (kGain - narrowing_);
  }

  float albedo() const { return kAlbedo.usual * std::exp(over_usual_log_); }
  float deviation_log() const { return kAlbedo.unknown_deviation_log * std::sqrt(1 - narrowing_); }

 private:
  float over_usual_log_ = 0;
  float narrowing_ = 0;  ///< The share of the variance that the sky has removed.
};

}  // namespace gnomon
