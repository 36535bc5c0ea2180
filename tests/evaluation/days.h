#pragma once

#include <functional>
#include <optional>

#include "simulation/demo/demo_source.h"

namespace gnomon::evaluation {

/// A stretch of the demo scene.
struct PeriodScore {
  double sun_elevation_deg = 0;       ///< At its end.
  float lit = 0;                      ///< Share of its frames that give a light.
  float wrong = 0;                    ///< Share that give the wrong weather.
  std::optional<float> median_error;  ///< Of LightError, over the frames that give a light.
  std::optional<float> worst_error;
};

/// Runs the estimator on every frame of the demo scene, as on a live camera, and reports each period as it
/// ends.
void EvaluateDemo(const DemoOptions& options, double period_s, int periods,
                  const std::function<void(int, const PeriodScore&)>& report);

/// The demo scene from midnight on, with automatic exposure, floodlights by night, a cloud every 40 minutes,
/// and walkers in one half of each hour.
DemoOptions WholeDay(cv::Size size, double fps);

}  // namespace gnomon::evaluation
