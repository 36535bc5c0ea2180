#include "service/server/push_source.h"

#include <fmt/core.h>

#include <span>

#include "base/thread_pool.h"
#include "gnomon/v1/service.pb.h"
#include "service/server/estimate_message.h"
#include "service/server/frame_message.h"

namespace gnomon {
namespace {

// The client counts as lost after this long, or after three frames at the rig's rate if that is longer.
constexpr double kShortestTimeoutS = 1;
constexpr double kMissedFrames = 3;
constexpr double kOutageReportIntervalS = 0.5;

constexpr double kMillimetresPerMetre = 1000;

// 1900 and 2200, in seconds from 1970: the sun's position is known between them.
constexpr std::int64_t kEarliestTimeS = -2'208'988'800;
constexpr std::int64_t kLatestTimeS = 7'258'118'400;

}  // namespace

void PushSource::Push(const v1::PushedFrame& message) {
  Frame frame;
  frame.captured = Now();
  // OpenCV leaks for each of gRPC's threads that calls it.
  BackgroundJob<void>([&] {
    frame.left = ImageFromMessage(message.picture(), CV_8UC3, rig_.size, "picture");
    if (frame.left.empty()) throw std::invalid_argument("the frame has no picture");
    frame.disparity = DisparityOf(message);
  }).Take();
  const UtcTime arrival = *frame.captured.utc;
  if (message.has_time()) {
    if (message.time().seconds() < kEarliestTimeS || message.time().seconds() >= kLatestTimeS) {
      throw std::invalid_argument(fmt::format("the time, {} s from 1970, lies outside the years 1900 to 2199",
                                              message.time().seconds()));
    }
    frame.captured.utc = FromMessage(message.time());
  }
  {
    const std::lock_guard lock(mutex_);
    calendar_offset_ = *frame.captured.utc - arrival;
    if (newest_) ++dropped_;
    newest_ = std::move(frame);
  }
  pushed_.notify_one();
}

DisparityMap PushSource::DisparityOf(const v1::PushedFrame& message) const {
  const bool has_range = message.has_disparity() || message.has_depth();
  if (has_range != (rig_.intrinsics && rig_.baseline_m)) {
    throw std::invalid_argument(has_range
                                    ? "depth and disparity need camera.fx and camera.baseline in the rig"
                                    : "the rig has a baseline, but the frame has no depth or disparity");
  }
  if (!has_range) return {};
  DisparityMap map = message.has_depth()
                         ? ImageFromMessage(message.depth(), CV_16UC1, rig_.size, "depth")
                         : ImageFromMessage(message.disparity(), CV_16UC1, rig_.size, "disparity");
  if (map.empty()) throw std::invalid_argument("the frame's depth or disparity is empty");
  if (!message.has_depth()) return map;

  const auto product = static_cast<float>(rig_.intrinsics->fx * *rig_.baseline_m * kMillimetresPerMetre *
                                          kDisparityUnitsPerPixel);
  for (std::uint16_t& value : std::span(map[0], map.total())) {
    // What is too near for 16 bits counts as unknown, rather than as farther than it is.
    const float disparity = value == 0 ? 0 : product / static_cast<float>(value);
    value = disparity > UINT16_MAX ? std::uint16_t{0} : cv::saturate_cast<std::uint16_t>(disparity);
  }
  return map;
}

Reading PushSource::Read(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const double timeout_s = std::max(kShortestTimeoutS, rig_.fps ? kMissedFrames / *rig_.fps : 0);
  const std::chrono::duration<double> wait(in_outage_ ? kOutageReportIntervalS : timeout_s);
  in_outage_ = !pushed_.wait_for(lock, stop, wait, [this] { return newest_.has_value(); });
  if (stop.stop_requested()) return EndOfSource();
  if (in_outage_) {
    Moment noticed = Now();
    *noticed.utc += calendar_offset_;
    last_outage_ = noticed.elapsed;
    return Outage{noticed, "No client is pushing frames."};
  }
  Frame frame = *std::exchange(newest_, std::nullopt);
  frame.index = next_index_++;
  frame.captured.elapsed = std::max(frame.captured.elapsed, last_outage_);  // It was being unpacked then.
  return frame;
}

std::int64_t PushSource::DroppedFrames() const {
  const std::lock_guard lock(mutex_);
  return dropped_;
}

Moment PushSource::Now() const {
  return {std::chrono::steady_clock::now() - started_, std::chrono::system_clock::now()};
}

}  // namespace gnomon
