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

std::optional<float> MedianIfAny(std::vector<float>& values) {
  return values.empty() ? std::nullopt : std::optional(Median(values));
}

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
  std::vector<std::vector<float>> light_errors(filmings.size());
  std::vector<std::vector<float>> shadow_errors(filmings.size());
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
      light_errors[i].push_back(LightError(*estimate.light, scene.Light(filming)));
      shadow_errors[i].push_back((*estimate.shadow / scene.Shadow(filming) - 1).abs().maxCoeff());
    }
  }
  for (size_t i = 0; i < filmings.size(); ++i) {
    scores[i].light_error = MedianIfAny(light_errors[i]);
    scores[i].shadow_error = MedianIfAny(shadow_errors[i]);
  }
  return scores;
}

}  // namespace gnomon::evaluation
