#include "camera/live/live_source.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/fail.h"
#include "camera/live/controls.h"
#include "camera/rectifier.h"

namespace gnomon {
namespace {

using namespace std::chrono_literals;
using SteadyClock = std::chrono::steady_clock;
using Interval = SteadyClock::duration;

constexpr Interval kOutageAfter = 500ms;  // Without a good frame, or three frame times if that is longer.
constexpr Interval kRestartAfter = 1s;    // More than that, and the connection is made anew.
constexpr Interval kRetryEvery = 200ms;
constexpr int kAttemptsPerPatientOne = 4;

Interval OutageInterval(const Rig& rig) {
  const std::chrono::duration<double> three_frames(rig.fps ? 3 / *rig.fps : 0);
  return std::max(kOutageAfter, std::chrono::duration_cast<Interval>(three_frames));
}

class LiveSource final : public FrameSource, private CaptureSink {
 public:
  explicit LiveSource(LiveCamera camera)
      : name_(std::move(camera.name)),
        rectifier_(std::move(camera.geometry)),
        reconnect_(std::move(camera.reconnect)),
        outage_after_(OutageInterval(rectifier_.rig())),
        opening_time_(camera.opening_time),
        longest_start_(camera.longest_start),
        developer_([this] { RectifyFrames(); }),
        receiver_([this, first = std::move(camera.connection)]() mutable { Receive(std::move(first)); }) {}

  ~LiveSource() override { closing_.request_stop(); }

  const Rig& rig() const override { return rectifier_.rig(); }
  bool IsLive() const override { return true; }

  std::int64_t DroppedFrames() const override {
    const std::lock_guard lock(mutex_);
    return dropped_;
  }

  Reading Read(const std::stop_token& stop) override {
    std::unique_lock lock(mutex_);
    do {
      if (changed_.wait_for(lock, stop, kOutageAfter, [&] { return frame_.has_value(); }) && frame_) {
        Frame frame = std::move(*frame_);
        frame_.reset();
        frame.index = next_index_++;
        frame.captured = InOrder(frame.captured);
        return frame;
      }
      if (stop.stop_requested()) return EndOfSource{};
    } while (trouble_.empty() && SteadyClock::now() - last_good_ < outage_after_);
    return Outage{InOrder(MomentOf(SteadyClock::now())),
                  fmt::format("{}: {}", name_, trouble_.empty() ? "no frames are coming" : trouble_)};
  }

  // The controls belong to the thread that receives.
  std::optional<double> OverrideExposure(std::optional<double> factor) override {
    constexpr Interval kLongestWait = 3s;
    std::unique_lock lock(mutex_);
    exposure_factor_ = factor;
    const std::int64_t request = ++exposure_requests_;
    const bool answered = changed_.wait_for(lock, kLongestWait, [&] { return exposure_answers_ == request; });
    return answered ? exposure_ms_ : std::nullopt;
  }

 private:
  struct Capture {
    RawPicture picture;
    Moment captured;
  };

  Moment MomentOf(SteadyTime time) const {
    return {.elapsed = time - opened_, .utc = std::chrono::system_clock::now() - (SteadyClock::now() - time)};
  }

  // A frame that was held up may have been captured before the outage that was reported meanwhile.
  Moment InOrder(Moment moment) {
    last_reported_ = moment.elapsed = std::max<Interval>(moment.elapsed, last_reported_ + 1us);
    return moment;
  }

  void Deliver(RawPicture picture, SteadyTime captured) override {
    const std::lock_guard lock(mutex_);
    last_captured_ = std::max(captured, last_captured_ + 1us);
    if (capture_) ++dropped_;
    capture_ = {std::move(picture), MomentOf(last_captured_)};
    changed_.notify_all();
  }

  void Drop(std::int64_t frames) override { Reject(frames, "its frames are incomplete or garbled"); }

  void Reject(std::int64_t frames, std::string trouble) {
    const std::lock_guard lock(mutex_);
    dropped_ += frames;
    trouble_ = std::move(trouble);
  }

  bool ShouldGiveUp() const override {
    const std::lock_guard lock(mutex_);
    return closing_.stop_requested() || SteadyClock::now() > give_up_at_;
  }

  // A camera that started quickly once is not waited for long, so that it is back soon after a stall.
  // Now and then an attempt is patient, in case the camera has become slow.
  void BeginAttempt() {
    const std::lock_guard lock(mutex_);
    const bool patient = !start_time_ || ++attempts_since_good_frame_ % kAttemptsPerPatientOne == 0;
    give_up_at_ =
        SteadyClock::now() + outage_after_ + (patient ? longest_start_ : kRestartAfter + *start_time_);
  }

  void AnswerExposureRequest(CameraControls* controls) {
    std::unique_lock lock(mutex_);
    if (exposure_answers_ == exposure_requests_) return;
    const std::int64_t request = exposure_requests_;
    const std::optional<double> factor = exposure_factor_;
    lock.unlock();
    std::optional<double> exposure_ms;
    if (controls != nullptr && factor) {
      exposure_ms = exposure_.Set(*controls, *factor, 1000 / rig().fps.value_or(1));
    } else if (controls != nullptr) {
      exposure_.Restore(*controls);
    }
    lock.lock();
    exposure_ms_ = exposure_ms;
    exposure_answers_ = request;
    changed_.notify_all();
  }

  void Receive(std::unique_ptr<CameraConnection> connection) {
    while (!closing_.stop_requested()) {
      try {
        BeginAttempt();
        if (!connection) connection = reconnect_(*this);
        while (!ShouldGiveUp()) {
          AnswerExposureRequest(connection->controls());
          connection->Poll(*this);
        }
      } catch (const std::exception& error) {
        Reject(0, error.what());
      }
      connection.reset();
      std::unique_lock lock(mutex_);
      changed_.wait_for(lock, closing_.get_token(), kRetryEvery, [] { return false; });
    }
  }

  std::optional<Capture> NextCapture() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, closing_.get_token(), [&] { return capture_.has_value(); });
    return std::exchange(capture_, std::nullopt);
  }

  void RectifyFrames() {
    while (const std::optional<Capture> capture = NextCapture()) {
      try {
        Frame frame = rectifier_.Rectify(capture->picture);
        frame.captured = capture->captured;
        Publish(std::move(frame));
      } catch (const std::exception& error) {
        Reject(1, fmt::format("its frames are garbled or do not fit ({})", error.what()));
      }
    }
  }

  void Publish(Frame frame) {
    const std::lock_guard lock(mutex_);
    if (frame_) ++dropped_;
    frame_ = std::move(frame);
    trouble_.clear();
    last_good_ = SteadyClock::now();
    give_up_at_ = last_good_ + outage_after_ + kRestartAfter;
    attempts_since_good_frame_ = 0;
    if (!start_time_) start_time_ = std::min(longest_start_, opening_time_ + (last_good_ - opened_));
    changed_.notify_all();
  }

  const std::string name_;
  const Rectifier rectifier_;
  const Reconnect reconnect_;
  const Interval outage_after_;
  const Interval opening_time_;
  const Interval longest_start_;
  const SteadyTime opened_ = SteadyClock::now();
  std::stop_source closing_;

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::optional<Capture> capture_;
  std::optional<Frame> frame_;
  std::string trouble_;  // What has gone wrong since the last good frame.
  std::int64_t next_index_ = 0;
  std::int64_t dropped_ = 0;
  SteadyTime last_captured_ = opened_;
  Interval last_reported_{};
  SteadyTime last_good_ = opened_;
  SteadyTime give_up_at_;
  std::optional<Interval> start_time_;  // From opening the camera to its first good frame.
  int attempts_since_good_frame_ = 0;
  std::optional<double> exposure_factor_;  // Of the latest request.
  std::optional<double> exposure_ms_;      // Of the latest answer.
  std::int64_t exposure_requests_ = 0;
  std::int64_t exposure_answers_ = 0;
  ExposureOverride exposure_;  // Only for the thread that receives.

  std::jthread developer_;
  std::jthread receiver_;
};

}  // namespace

std::unique_ptr<FrameSource> MakeLiveSource(LiveCamera camera) {
  return std::make_unique<LiveSource>(std::move(camera));
}

}  // namespace gnomon
