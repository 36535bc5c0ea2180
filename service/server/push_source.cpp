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

DisparityMap PushedDisparity(const v1::PushedFrame& message, const Rig& rig) {
  const bool has_range = message.has_disparity() || message.has_depth();
  if (has_range != (rig.intrinsics && rig.baseline_m)) {
    throw std::invalid_argument(has_range
                                    ? "depth and disparity need camera.fx and camera.baseline in the rig"
                                    : "the rig has a baseline, but the frame has no depth or disparity");
  }
  if (!has_range) return {};
  DisparityMap map = message.has_depth()
                         ? ImageFromMessage(message.depth(), CV_16UC1, rig.size, "depth")
                         : ImageFromMessage(message.disparity(), CV_16UC1, rig.size, "disparity");
  if (map.empty()) throw std::invalid_argument("the frame's depth or disparity is empty");
  if (!message.has_depth()) return map;

  const auto product = static_cast<float>(rig.intrinsics->fx * *rig.baseline_m * kMillimetresPerMetre *
                                          kDisparityUnitsPerPixel);
  for (std::uint16_t& value : std::span(map[0], map.total())) {
    // What is too near for 16 bits counts as unknown, rather than as farther than it is.
    const float disparity = value == 0 ? 0 : product / static_cast<float>(value);
    value = disparity > UINT16_MAX ? std::uint16_t{0} : cv::saturate_cast<std::uint16_t>(disparity);
  }
  return map;
}

}  // namespace

PushSource::PushSource(Rig rig, std::shared_ptr<const ToneMapper> tone_mapper) {
  ChangeRig(std::move(rig), std::move(tone_mapper));
}

void PushSource::ChangeRig(Rig rig, std::shared_ptr<const ToneMapper> tone_mapper) {
  Geometry geometry;
  geometry.picture_size = rig.size;
  geometry.rig = std::move(rig);
  geometry.tone_mapper = std::move(tone_mapper);
  const std::lock_guard lock(mutex_);
  rectifier_ = std::make_shared<Rectifier>(std::move(geometry));
  newest_.reset();
}

void PushSource::Push(const v1::PushedFrame& message) {
  const Moment now = Now();
  std::unique_lock lock(mutex_);
  const std::shared_ptr<const Rectifier> rectifier = rectifier_;
  lock.unlock();
  // OpenCV leaks for each of gRPC's threads that calls it.
  Frame frame = BackgroundJob<Frame>([&] {
                  const Rig& rig = rectifier->rig();
                  const int type = message.picture().format() == v1::Image::RGB16 ? CV_16UC3 : CV_8UC3;
                  const cv::Mat picture = ImageFromMessage(message.picture(), type, rig.size, "picture");
                  if (picture.empty()) throw std::invalid_argument("the frame has no picture");
                  return rectifier->RectifyWithDisparity(picture, PushedDisparity(message, rig));
                }).Take();
  frame.captured = now;
  const UtcTime arrival = *frame.captured.utc;
  if (message.has_time()) {
    if (message.time().seconds() < kEarliestTimeS || message.time().seconds() >= kLatestTimeS) {
      throw std::invalid_argument(fmt::format("the time, {} s from 1970, lies outside the years 1900 to 2199",
                                              message.time().seconds()));
    }
    frame.captured.utc = FromMessage(message.time());
  }
  lock.lock();
  if (rectifier != rectifier_) return;
  calendar_offset_ = *frame.captured.utc - arrival;
  if (newest_) ++dropped_;
  newest_ = std::move(frame);
  lock.unlock();
  pushed_.notify_one();
}

Reading PushSource::Read(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const double timeout_s = std::max(kShortestTimeoutS, rig().fps ? kMissedFrames / *rig().fps : 0);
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
