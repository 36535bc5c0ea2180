#pragma once

#include "estimation/estimate.h"
#include "simulation/demo/demo_source.h"

namespace gnomon {

/// The demo scene through two eyes as far apart as a ZED's.
inline DemoOptions StereoDemoOptions(cv::Size eye, double fps) {
  DemoOptions options;
  options.size = eye;
  options.depth = DemoOptions::Depth::kRightPicture;
  options.baseline_m = 0.12;
  options.fps = fps;
  return options;
}

/// The worst error among the six channels of sun and sky, in per cent and after one common scale.
inline double LightError(const Estimate& estimate, const DemoTruth& truth) {
  if (!estimate.light) return INFINITY;
  const SunAndSky& light = *estimate.light;
  const auto sun_up = static_cast<float>(std::sin(truth.sun_direction.elevation_deg * CV_PI / 180));
  const float scale = light.OnLevelGround(sun_up)[1] / truth.light.OnLevelGround(sun_up)[1];
  return 100 * std::max((light.sun / scale / truth.light.sun - 1).abs().maxCoeff(),
                        (light.sky / scale / truth.light.sky - 1).abs().maxCoeff());
}

}  // namespace gnomon
