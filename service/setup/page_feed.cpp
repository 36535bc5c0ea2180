#include "service/setup/page_feed.h"

#include <absl/strings/escaping.h>

#include <nlohmann/json.hpp>
#include <opencv2/imgproc.hpp>

#include "base/picture_file.h"
#include "service/server/estimate_message.h"
#include "service/server/frame_message.h"
#include "service/setup/checklist.h"

namespace gnomon::setup {
namespace {

using nlohmann::json;

constexpr std::chrono::milliseconds kRefreshPause{150};
constexpr std::chrono::seconds kPageGoneAfter{3};
constexpr std::chrono::seconds kHistoryStep{1};
constexpr std::chrono::minutes kHistorySpan{10};
constexpr std::chrono::minutes kShadowsCountFor{1};
constexpr int kFailuresPassedOver = 3;  // For a moment after a reset there is no frame.
constexpr double kLongestSidePx = 960;
constexpr int kPreviewQuality = 75;

// A name need not be UTF-8.
std::string TextOf(const json& value) { return value.dump(-1, ' ', false, json::error_handler_t::replace); }

cv::Mat PreviewOf(const cv::Mat& picture) {
  const double scale = kLongestSidePx / std::max(picture.cols, picture.rows);
  if (scale >= 1) return picture;
  cv::Mat small;
  cv::resize(picture, small, {}, scale, scale, cv::INTER_AREA);
  return small;
}

// Of one colour, and clear outside the mask.
json MaskAddress(const cv::Mat1b& mask, const cv::Vec4b& bgra) {
  if (mask.empty()) return nullptr;
  const cv::Mat1b small = PreviewOf(mask != 0);
  cv::Mat4b picture(small.size(), cv::Vec4b());
  picture.setTo(bgra, small);
  return "data:image/png;base64," + absl::Base64Escape(EncodePng(picture));
}

json ViewOf(const Snapshot& snapshot, float shadow_width_px) {
  Rig rig = snapshot.rig;
  rig.ignore = cv::Mat1b();
  json view = {{"rig", json::parse(ToJson(ToMessage(rig)))},
               {"picture", "data:image/jpeg;base64," + absl::Base64Escape(EncodeJpeg(
                                                           PreviewOf(snapshot.frame.left), kPreviewQuality))},
               {"shadows", MaskAddress(snapshot.inspection.shadows, {255, 220, 40, 255})},
               {"ignore", MaskAddress(snapshot.rig.ignore, {80, 60, 255, 255})},
               {"linear", snapshot.maps.camera.response.DecodingTable()}};
  constexpr const char* kStates[] = {"good", "open", "bad"};
  for (const Check& check : Checklist(snapshot, shadow_width_px))
    view["checks"].push_back(
        {{"name", check.name}, {"state", kStates[static_cast<int>(check.state)]}, {"text", check.text}});
  return view;
}

}  // namespace

PageFeed::PageFeed(Connection connection, std::string rig_path, bool is_followed)
    : connection_(std::move(connection)), rig_path_(std::move(rig_path)), is_followed_(is_followed) {
  Refresh();
  thread_ = std::jthread([this](const std::stop_token& stop) { Run(stop); });
}

std::string PageFeed::State() {
  const std::lock_guard lock(mutex_);
  asked_ = Clock::now();
  return state_;
}

std::string PageFeed::History() const {
  const std::lock_guard lock(mutex_);
  json points = json::array();
  for (const auto& [time, message] : history_) {
    const Estimate estimate = FromMessage(message);
    const Uncertainty factors = estimate.uncertainty.value_or(Uncertainty());
    json point = {{"ago", std::chrono::duration<double>(Clock::now() - time).count()}};
    if (estimate.shadow) point["shadow"] = {estimate.shadow->y(), factors.shadow};
    if (estimate.light && estimate.sun_direction)
      point["strength"] = {estimate.light->OnLevelGround(DirectionInWorld(*estimate.sun_direction).z()).y(),
                           factors.strength};
    points.push_back(std::move(point));
  }
  return TextOf(points);
}

cv::Size PageFeed::size() const {
  const std::lock_guard lock(mutex_);
  return size_;
}

void PageFeed::Run(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    std::this_thread::sleep_for(kRefreshPause);
    Refresh();
  }
}

void PageFeed::Refresh() {
  std::unique_lock lock(mutex_);
  const bool is_watched = Clock::now() - asked_ < kPageGoneAfter;
  lock.unlock();
  json state = {{"rigFile", rig_path_}, {"isFollowed", is_followed_}};
  try {
    const v1::DaemonStatus status = connection_.GetStatus();
    Remember(status.estimate());
    state["source"] = status.source();
    state["estimate"] = json::parse(ToJson(status.estimate()));
    lock.lock();
    size_ = {status.width(), status.height()};
    lock.unlock();
    if (is_watched && status.frames() > 0) {
      const Snapshot snapshot = FromMessage(connection_.Inspect());
      state["view"] = ViewOf(snapshot, WidestShadowLately(WidestPart(snapshot.inspection.shadows)));
    }
    failures_ = 0;
  } catch (const std::exception& error) {
    if (failures_++ < kFailuresPassedOver) return;
    state["problem"] = error.what();
  }
  lock.lock();
  state_ = TextOf(state);
}

void PageFeed::Remember(const v1::Estimate& estimate) {
  const std::lock_guard lock(mutex_);
  const Clock::time_point now = Clock::now();
  if (history_.empty() || now - history_.back().first >= kHistoryStep) history_.emplace_back(now, estimate);
  while (now - history_.front().first > kHistorySpan) history_.pop_front();
}

float PageFeed::WidestShadowLately(float width_px) {
  const Clock::time_point now = Clock::now();
  shadow_widths_.emplace_back(now, width_px);
  while (now - shadow_widths_.front().first > kShadowsCountFor) shadow_widths_.pop_front();
  return std::ranges::max(shadow_widths_, {}, [](const auto& entry) { return entry.second; }).second;
}

}  // namespace gnomon::setup
