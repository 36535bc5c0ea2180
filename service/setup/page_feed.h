#pragma once

#include <deque>
#include <mutex>
#include <opencv2/core/types.hpp>
#include <thread>

#include "service/client/connection.h"

namespace gnomon::setup {

/// Keeps what the page shows up to date, on a thread of its own. It asks for pictures only while a page is
/// open.
class PageFeed {
 public:
  /// `is_followed` says that the frames' source takes up that rig file.
  PageFeed(Connection connection, std::string rig_path, bool is_followed);

  /// JSON, as page/geometry.js describes it.
  std::string State();
  std::string History() const;

  /// Of the pictures; empty before the first.
  cv::Size size() const;

 private:
  using Clock = std::chrono::steady_clock;

  void Run(const std::stop_token& stop);
  void Refresh();
  void Remember(const v1::Estimate& estimate);
  float WidestShadowLately(float width_px);

  const Connection connection_;
  const std::string rig_path_;
  const bool is_followed_;
  std::deque<std::pair<Clock::time_point, float>> shadow_widths_;  // Only for the thread.
  int failures_ = 0;                                               // In a row; likewise.

  mutable std::mutex mutex_;
  std::string state_ = "{}";
  std::deque<std::pair<Clock::time_point, v1::Estimate>> history_;
  cv::Size size_;
  Clock::time_point asked_ = Clock::now();

  std::jthread thread_;
};

}  // namespace gnomon::setup
