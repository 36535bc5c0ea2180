#include "service/pipeline/pipeline.h"

#include <fmt/core.h>

#include <cmath>

namespace gnomon {
namespace {

// A matcher searches along one row, and loses thin features once the other eye is a whole row off. The
// warning is lifted at a lower value, so that it does not flicker.
constexpr float kDriftedPx = 1.0F;
constexpr float kRealignedPx = 0.8F;

}  // namespace

Pipeline::Pipeline(Rig rig, StageListener on_stage_done)
    : rig_(std::move(rig)),
      on_stage_done_(std::move(on_stage_done)),
      estimator_(std::make_unique<Estimator>(rig_, on_stage_done_)) {}

Estimate Pipeline::Process(Frame& frame) {
  FillDisparity(frame);
  return ProcessForLight(frame);
}

Estimate Pipeline::ProcessForLight(Frame& frame) {
  if (last_matched_.empty() || estimator_->NeedsDisparity(frame.captured)) FillDisparity(frame);
  const auto started = std::chrono::steady_clock::now();
  Frame with_depth = frame;
  if (frame.disparity.empty()) with_depth.disparity = last_matched_;
  FollowBars(with_depth);
  Estimate estimate = !may_be_still_ && freeze_.IsFrozen(frame) ? EstimateWhileFrozen(frame)
                                                                : estimator_->Process(with_depth);
  WarnOfDrift(estimate);
  times_.estimation += std::chrono::steady_clock::now() - started;
  return estimate;
}

void Pipeline::CompleteDisparity(Frame& latest) {
  if (latest.right.empty() || !latest.disparity.empty()) return;
  FillDisparity(latest);
  estimator_->ReplaceDisparity(latest.disparity);
}

Estimate Pipeline::ProcessOutage(const Outage& outage) {
  return estimator_->ProcessOutage(outage.noticed, outage.cause);
}

bool Pipeline::Resume(const LearnedScene& scene, Frame& next_frame) {
  FillDisparity(next_frame);
  FollowBars(next_frame);
  return estimator_->Resume(scene, next_frame);
}

void Pipeline::Reset() {
  bars_ = {};
  RenewEstimator();
  matcher_.reset();
  last_matched_.release();
  drifted_ = false;
}

std::optional<StereoHealth> Pipeline::stereo_health() const {
  if (!matcher_) return std::nullopt;
  return matcher_->health();
}

void Pipeline::FillDisparity(Frame& frame) {
  if (frame.right.empty() || !frame.disparity.empty()) return;
  const auto started = std::chrono::steady_clock::now();
  if (!matcher_) matcher_.emplace(rig_);
  frame.disparity = last_matched_ = matcher_->Match(frame.left, frame.right);
  times_.matching += std::chrono::steady_clock::now() - started;
  if (on_stage_done_) on_stage_done_("stereo matching");
}

void Pipeline::FollowBars(const Frame& frame) {
  if (!bars_.Observe(frame.left)) return;
  const std::optional<LearnedScene> learned = estimator_->Learned();
  RenewEstimator();
  if (learned) estimator_->Resume(*learned, frame);
}

void Pipeline::RenewEstimator() {
  Rig rig = rig_;
  rig.ignore = bars_.AddedTo(rig_.ignore, rig_.size);
  estimator_ = std::make_unique<Estimator>(rig, on_stage_done_);
}

Estimate Pipeline::EstimateWhileFrozen(const Frame& frame) {
  Estimate estimate =
      estimator_->ProcessOutage(frame.captured, "The picture is frozen: each frame repeats the one before.");
  estimate.frame = frame.index;
  for (Warning& warning : estimate.warnings) {
    if (warning.kind == Warning::Kind::kCameraLost) warning.kind = Warning::Kind::kCameraFrozen;
  }
  return estimate;
}

void Pipeline::WarnOfDrift(Estimate& estimate) {
  const float offset_px = std::abs(stereo_health().value_or(StereoHealth()).row_misalignment_px.value_or(0));
  drifted_ = offset_px > (drifted_ ? kRealignedPx : kDriftedPx);
  if (!drifted_) return;
  estimate.warnings.push_back(
      {Warning::Kind::kCalibrationDrifted,
       fmt::format(
           "The rows of the two eyes are {:.1f} pixels apart, so depth is unreliable: calibrate again.",
           offset_px)});
}

}  // namespace gnomon
