#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <utility>

#include "camera/source.h"
#include "camera/stereo/matcher.h"
#include "estimation/estimator.h"
#include "service/pipeline/black_bars.h"
#include "service/pipeline/freeze_detector.h"

namespace gnomon {

/// Wall time that each stage has taken.
struct StageTimes {
  std::chrono::nanoseconds matching{};  ///< Zero unless the frames are stereo pairs.
  std::chrono::nanoseconds estimation{};
};

/// Frame in, estimate out, on the caller's thread. The daemon and every command run this one object.
class Pipeline {
 public:
  explicit Pipeline(Rig rig, StageListener on_stage_done = {});

  /// Fills in the disparity of a stereo pair, and estimates the light.
  Estimate Process(Frame& frame);

  /// The same estimate, but a stereo pair is matched only if the estimator analyses it, which is about ten
  /// times a second. Call CompleteDisparity() before asking for that frame's masks or maps.
  Estimate ProcessForLight(Frame& frame);
  void CompleteDisparity(Frame& latest);

  /// The estimate to give while the source has no frames.
  Estimate ProcessOutage(const Outage& outage);

  /// Takes up a saved scene before `next_frame` is processed. False if that shows another view.
  bool Resume(const LearnedScene& scene, Frame& next_frame);

  /// For a photo that is shown again and again, which is no frozen camera.
  void AllowStillPicture() { may_be_still_ = true; }

  /// Forgets all that it has learned.
  void Reset();

  /// For the masks, maps and stages of the latest frame.
  const Estimator& estimator() const { return *estimator_; }

  /// Absent until a stereo pair has been matched.
  std::optional<StereoHealth> stereo_health() const;

  /// Since the last call.
  StageTimes TakeTimes() { return std::exchange(times_, {}); }

 private:
  void FillDisparity(Frame& frame);
  void FollowBars(const Frame& frame);
  void RenewEstimator();
  Estimate EstimateWhileFrozen(const Frame& frame);
  void WarnOfDrift(Estimate& estimate);

  Rig rig_;
  StageListener on_stage_done_;
  std::optional<StereoMatcher> matcher_;
  DisparityMap last_matched_;
  std::unique_ptr<Estimator> estimator_;
  BlackBars bars_;
  FreezeDetector freeze_;
  StageTimes times_;
  bool may_be_still_ = false;
  bool drifted_ = false;
};

}  // namespace gnomon
