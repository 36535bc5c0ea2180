#include "service/server/statistics.h"

#include <algorithm>

#include "gnomon/v1/service.pb.h"
#include "service/server/estimate_message.h"

namespace gnomon {
namespace {

constexpr std::chrono::seconds kRateWindow{5};

/// Not by OpenCV, which leaks for each of gRPC's threads that calls it.
float ShareWithDepth(const DisparityMap& disparity) {
  std::ptrdiff_t unknown = 0;
  for (int row = 0; row < disparity.rows; ++row) {
    unknown += std::count(disparity[row], disparity[row] + disparity.cols, 0);
  }
  return 1 - static_cast<float>(unknown) / static_cast<float>(disparity.total());
}

}  // namespace

void Statistics::CountFrame(const Frame& frame, Pipeline& pipeline, std::int64_t dropped_frames) {
  const std::lock_guard lock(mutex_);
  last_reading_ = Clock::now();
  recent_frames_.push_back(last_reading_);
  while (last_reading_ - recent_frames_.front() > kRateWindow) recent_frames_.pop_front();
  ++frames_;
  dropped_frames_ = dropped_frames;
  if (!frame.disparity.empty()) disparity_ = frame.disparity;
  row_misalignment_px_ = pipeline.stereo_health().value_or(StereoHealth()).row_misalignment_px;
  const StageTimes times = pipeline.TakeTimes();
  total_times_.matching += times.matching;
  total_times_.estimation += times.estimation;
}

void Statistics::CountOutage(std::int64_t dropped_frames) {
  const std::lock_guard lock(mutex_);
  last_reading_ = Clock::now();
  dropped_frames_ = dropped_frames;
}

void Statistics::Describe(v1::DaemonStatus& status) const {
  std::unique_lock lock(mutex_);
  const Clock::time_point now = Clock::now();
  *status.mutable_uptime() = ToMessage(now - started_);
  status.set_frames(frames_);
  status.set_dropped_frames(dropped_frames_);
  const Clock::time_point since = std::max(now - kRateWindow, started_);
  const auto recent =
      std::ranges::count_if(recent_frames_, [&](Clock::time_point time) { return time >= since; });
  status.set_frame_rate(static_cast<float>(recent) / std::chrono::duration<float>(now - since).count());
  if (row_misalignment_px_) status.set_row_misalignment(*row_misalignment_px_);
  const DisparityMap disparity = disparity_;
  lock.unlock();
  if (!disparity.empty()) status.set_valid_depth(ShareWithDepth(disparity));
}

StageTimes Statistics::total_times() const {
  const std::lock_guard lock(mutex_);
  return total_times_;
}

std::chrono::nanoseconds Statistics::Silence() const {
  const std::lock_guard lock(mutex_);
  return Clock::now() - last_reading_;
}

}  // namespace gnomon
