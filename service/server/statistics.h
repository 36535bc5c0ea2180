#pragma once

#include <chrono>
#include <deque>
#include <mutex>

#include "service/pipeline/pipeline.h"

namespace gnomon {

namespace v1 {
class DaemonStatus;
}

/// Counts what the pipeline does, for `gnomon status` and the metrics. Any thread may call it.
class Statistics {
 public:
  void CountFrame(const Frame& frame, Pipeline& pipeline, std::int64_t dropped_frames);
  void CountOutage(std::int64_t dropped_frames);

  /// Sets the fields about frames and depth.
  void Describe(v1::DaemonStatus& status) const;

  /// Summed over all frames.
  StageTimes total_times() const;

  /// Since the source last gave a frame or reported an outage.
  std::chrono::nanoseconds Silence() const;

 private:
  using Clock = std::chrono::steady_clock;

  const Clock::time_point started_ = Clock::now();

  mutable std::mutex mutex_;
  Clock::time_point last_reading_ = started_;
  std::deque<Clock::time_point> recent_frames_;
  std::int64_t frames_ = 0;
  std::int64_t dropped_frames_ = 0;
  DisparityMap disparity_;
  std::optional<float> row_misalignment_px_;
  StageTimes total_times_;
};

}  // namespace gnomon
