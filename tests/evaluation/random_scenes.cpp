#include "tests/evaluation/random_scenes.h"

#include <deque>
#include <opencv2/imgproc.hpp>

#include "estimation/estimator.h"
#include "estimation/numbers.h"
#include "tests/evaluation/light_error.h"

namespace gnomon::evaluation {
namespace {

constexpr int kFps = 10;
constexpr int kWarmUpFrames = 2 * kFps;

/// The frames of one filming that give a light.
class LightTally {
 public:
  void Add(const Estimate& estimate, const SunAndSky& light, const Rgb& shadow) {
    const Uncertainty& bars = estimate.uncertainty.value();
    const SunAndSky& found = estimate.light.value();
    const Rgb shadow_ratio = estimate.shadow.value() / shadow;
    light_errors_.push_back(LightError(found, light));
    shadow_errors_.push_back((shadow_ratio - 1).abs().maxCoeff());
    widths_.push_back(bars.shadow - 1);
    const auto holds = [](float ratio, float factor) {
      return ToFloat(std::max(ratio, 1 / ratio) <= factor);
    };
    covered_ += holds(shadow_ratio[1], bars.shadow);
    // Level ground's irradiance is the sky's over the shadow.
    strength_covered_ += holds(found.sky[1] / light.sky[1] / shadow_ratio[1], bars.strength);
  }

  void Score(SceneScore& score) {
    if (widths_.empty()) return;
    score.light_error = Median(light_errors_);
    score.shadow_error = Median(shadow_errors_);
    score.width = Median(widths_);
    score.covered = covered_ / ToFloat(widths_.size());
    score.strength_covered = strength_covered_ / ToFloat(widths_.size());
  }

 private:
  std::vector<float> light_errors_;
  std::vector<float> shadow_errors_;
  std::vector<float> widths_;
  float covered_ = 0;
  float strength_covered_ = 0;
};

}  // namespace

void MaskTally::Add(const cv::Mat& mask, const cv::Mat& truth) {
  cv::Mat near_truth;
  cv::dilate(truth, near_truth, cv::Mat::ones(5, 5, CV_8U));
  const auto count = [](const cv::Mat& pixels) { return static_cast<double>(cv::countNonZero(pixels)); };
  *this += {count(mask), count(mask & near_truth), count(truth), count(mask & truth)};
}

MaskTally& MaskTally::operator+=(const MaskTally& other) {
  return *this = {found + other.found, right + other.right, wanted + other.wanted, recalled + other.recalled};
}

double MaskTally::F() const {
  return right > 0 && recalled > 0 ? 2 / (found / right + wanted / recalled) : 0;
}

std::vector<SceneScore> Evaluate(const simulation::RandomScene& scene,
                                 std::span<const simulation::Filming> filmings, int seconds) {
  std::deque<Estimator> estimators;
  for (const simulation::Filming& filming : filmings) estimators.emplace_back(scene.RigFor(filming));
  std::vector<SceneScore> scores(filmings.size());
  std::vector<LightTally> tallies(filmings.size());
  const float share = 1 / ToFloat(seconds * kFps - kWarmUpFrames);
  for (int frame = 0; frame < seconds * kFps; ++frame) {
    const float time_s = ToFloat(frame) / kFps;
    const simulation::Rendering rendering = scene.Render(time_s);
    for (size_t i = 0; i < filmings.size(); ++i) {
      const simulation::Filming& filming = filmings[i];
      const Estimate estimate = estimators[i].Process(scene.Film(rendering, time_s, filming));
      if (frame < kWarmUpFrames) continue;
      if (filming.sunny) scores[i].shadows.Add(estimators[i].ShadowMask(), rendering.moving_shadow > 0.5);
      scores[i].movers.Add(estimators[i].Maps().movers, rendering.movers > 0.5);
      const std::optional<bool> sunny = SaysSunny(estimate);
      if (!sunny || !estimate.light || !estimate.shadow) continue;
      (*sunny == filming.sunny ? scores[i].right : scores[i].wrong) += share;
      tallies[i].Add(estimate, scene.Light(filming), scene.Shadow(filming));
    }
  }
  for (size_t i = 0; i < filmings.size(); ++i) tallies[i].Score(scores[i]);
  return scores;
}

}  // namespace gnomon::evaluation
