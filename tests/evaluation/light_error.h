#pragma once

#include "estimation/estimate.h"

namespace gnomon {

/// The worst relative error among the six channels. The sun's is relative to the larger of sun and sky.
inline float LightError(const SunAndSky& found, const SunAndSky& truth) {
  return std::max(((found.sun - truth.sun).abs() / truth.sun.max(truth.sky)).maxCoeff(),
                  (found.sky / truth.sky - 1).abs().maxCoeff());
}

/// Whether an estimate says that the sun casts shadows. Nothing if it gives no light of its own.
inline std::optional<bool> SaysSunny(const Estimate& estimate) {
  if (!estimate.shadow || estimate.status == LightStatus::kStale) return std::nullopt;
  return (*estimate.shadow)[1] < 0.8F;
}

}  // namespace gnomon
