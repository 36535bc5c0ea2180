#include "tests/evaluation/days.h"

#include "estimation/estimator.h"
#include "estimation/numbers.h"
#include "tests/evaluation/light_error.h"

namespace gnomon::evaluation {

void EvaluateDemo(const DemoOptions& options, double period_s, int periods,
                  const std::function<void(int, const PeriodScore&)>& report) {
  DemoSource demo(options);
  Estimator estimator(demo.rig());
  const auto frames = static_cast<int>(std::lround(period_s * options.fps));
  for (int period = 0; period < periods; ++period) {
    PeriodScore score;
    std::vector<float> errors;
    for (int frame = 0; frame < frames; ++frame) {
      const Estimate estimate = estimator.Process(demo.Next());
      if (!estimate.light || !estimate.shadow || estimate.status == LightStatus::kStale) continue;
      errors.push_back(LightError(*estimate.light, demo.truth().light));
      // Between the two, either answer will do.
      const float shadow = demo.truth().shadow[1];
      if (SaysSunny(estimate).value_or(false) ? shadow > 0.95F : shadow < 0.65F)
        score.wrong += 1 / ToFloat(frames);
    }
    score.sun_elevation_deg = demo.truth().sun_direction.elevation_deg;
    score.lit = ToFloat(errors.size()) / ToFloat(frames);
    // By night the light is that of the lamps.
    if (!errors.empty() && score.sun_elevation_deg > 0) {
      score.median_error = Median(errors);
      score.worst_error = std::ranges::max(errors);
    }
    report(period, score);
  }
}

DemoOptions WholeDay(cv::Size size, double fps) {
  DemoOptions options;
  options.size = size;
  options.fps = fps;
  options.start = std::chrono::floor<std::chrono::days>(options.start);
  options.balanced_at_start = false;
  options.conditions.auto_exposure = true;
  options.script = [](double elapsed_s, DemoConditions& now) {
    const auto from_cloud_s = ToFloat(std::abs(std::remainder(elapsed_s - 600, 2400)));
    now.sun_gain = 1 - 0.9F * Ramp(from_cloud_s, 150, 120);
    now.floodlight = elapsed_s < 2 * 3600 || elapsed_s > 20.5 * 3600 ? 0.01F : 0;
    if (std::fmod(elapsed_s, 3600) > 1800) now.walkers = 0;
  };
  return options;
}

}  // namespace gnomon::evaluation
