#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <limits>
#include <opencv2/imgproc.hpp>

#include "estimation/estimator.h"
#include "simulation/demo/demo_source.h"
#include "tests/evaluation/light_error.h"

namespace gnomon {

inline DemoOptions SmallDemo() {
  DemoOptions options;
  options.size = {320, 240};
  options.fps = 10;
  return options;
}

inline std::ostream& operator<<(std::ostream& stream, LightStatus status) {
  constexpr std::array kNames = {"WAITING", "MEASURED", "TRACKED", "OVERCAST", "NIGHT", "STALE"};
  return stream << kNames.at(static_cast<size_t>(status));
}

/// The estimator on the demo scene, by default at ten frames a second, under conditions that a test changes
/// as it goes.
class DemoRun {
 public:
  static constexpr float kNoLight = std::numeric_limits<float>::infinity();

  /// `misinform` changes the rig that the estimator is given.
  explicit DemoRun(const DemoOptions& options = SmallDemo(), const std::function<void(Rig&)>& misinform = {})
      : now(options.conditions), demo_(options), rig_(demo_.rig()), moment_{{}, options.start} {
    if (misinform) misinform(rig_);
    estimator_.emplace(rig_);
  }

  /// Runs some frames, each `step_s` after the last, and returns the worst error among them.
  float Run(int frames, double step_s = 0.1) {
    float worst = 0;
    for (int i = 0; i < frames; ++i) {
      estimate_ = estimator_->Process(NextFrame(step_s));
      worst = std::max(worst, Error());
    }
    return worst;
  }

  Frame NextFrame(double step_s = 0.1) {
    Frame frame = demo_.Render(moment_, now);
    const auto step = std::chrono::round<std::chrono::nanoseconds>(std::chrono::duration<double>(step_s));
    moment_ = {moment_.elapsed + step, moment_.utc.value() + step};
    frame.captured.utc = frame.captured.utc.value() + clock_error;
    if (spoil) spoil(frame);
    return frame;
  }

  /// The LightError of the latest estimate, scale included.
  float Error() const { return estimate_.light ? LightError(*estimate_.light, truth().light) : kNoLight; }

  /// Shares of the mask that are moving shadow, and of the inside of those shadows that the mask has.
  std::pair<double, double> MaskPrecisionAndRecall() const {
    cv::Mat1b grown;
    cv::Mat1b inside;
    cv::dilate(truth().moving_shadow, grown, cv::Mat::ones(5, 5, CV_8U));
    cv::erode(truth().moving_shadow, inside, cv::Mat::ones(3, 3, CV_8U));
    const cv::Mat1b mask = estimator_->ShadowMask();
    return {cv::sum(mask & grown)[0] / cv::sum(mask)[0], cv::sum(mask & inside)[0] / cv::sum(inside)[0]};
  }

  bool Warns(Warning::Kind kind) const {
    return std::ranges::count(estimate_.warnings, kind, &Warning::kind) > 0;
  }

  const Estimate& estimate() const { return estimate_; }
  const DemoTruth& truth() const { return demo_.truth(); }
  const Rig& rig() const { return rig_; }
  Estimator& estimator() { return estimator_.value(); }
  /// Starts a new estimator on the same scene.
  void Restart() { estimator_.emplace(rig_); }

  DemoConditions now;
  std::chrono::minutes clock_error{};
  std::function<void(Frame&)> spoil;

 private:
  DemoSource demo_;
  Rig rig_;
  Moment moment_;
  std::optional<Estimator> estimator_;
  Estimate estimate_;
};

/// What the product promises of every channel by day.
inline constexpr float kPromisedError = 0.07F;
/// Enough for the first movers to uncover the scene and for votes to gather.
inline constexpr int kLearningFrames = 25;

}  // namespace gnomon
