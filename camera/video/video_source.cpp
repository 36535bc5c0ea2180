#include "camera/video/video_source.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <thread>

#include "base/fail.h"
#include "base/log.h"
#include "base/thread_pool.h"
#include "camera/live/live_source.h"
#include "camera/rectifier.h"
#include "camera/video/codec.h"
#include "camera/video/login_backoff.h"

namespace gnomon {
namespace {

// Of a server, for its first frame or, if it serves a file, for any.
constexpr std::chrono::seconds kServerTimeout(15);

std::chrono::nanoseconds FramesLater(std::int64_t frames, double fps) {
  return std::chrono::round<std::chrono::nanoseconds>(
      std::chrono::duration<double>(static_cast<double>(frames) / fps));
}

Interruption AfterServerTimeout() {
  return [deadline = std::chrono::steady_clock::now() + kServerTimeout] {
    return std::chrono::steady_clock::now() > deadline;
  };
}

class VideoFileSource final : public FrameSource {
 public:
  VideoFileSource(std::string name, std::unique_ptr<VideoDecoder> decoder, VideoFrame first,
                  Geometry geometry, const RigFile& rig_file, bool is_remote)
      : name_(std::move(name)),
        decoder_(std::move(decoder)),
        frame_count_(decoder_->facts().frame_count),
        rectifier_(std::move(geometry)),
        uses_own_times_(!rig_file.rig.fps),
        is_remote_(is_remote),
        start_time_(rig_file.start_time),
        next_(std::in_place, [this, first = std::move(first)] { return Reading(Rectify(first)); }) {}

  ~VideoFileSource() override { closing_ = true; }

  const Rig& rig() const override { return rectifier_.rig(); }
  std::optional<std::int64_t> FrameCount() const override { return frame_count_; }
  std::int64_t DroppedFrames() const override { return skipped_; }

  Reading Read(const std::stop_token& stop) override {
    const std::stop_callback on_stop(stop, [this] { closing_ = true; });
    if (!next_) return EndOfSource{};
    BackgroundJob<Reading> job = std::move(*next_);
    next_.reset();
    job.Wait();
    if (closing_) return EndOfSource{};
    Reading reading = At(name_, [&] { return job.Take(); });
    if (std::holds_alternative<Frame>(reading)) next_.emplace([this] { return Decode(); });
    return reading;
  }

 private:
  Reading Decode() {
    for (;; ++next_index_) {
      const std::optional<VideoFrame> decoded =
          decoder_->Next([this, late = AfterServerTimeout()] { return closing_ || (is_remote_ && late()); });
      if (decoded && !decoded->damaged) return Rectify(*decoded);
      if ((decoded || decoder_->WasCutShort()) && !std::exchange(has_warned_, true)) {
        LogWarning(
            fmt::format("{}: it is damaged or cut short at frame {}; what cannot be decoded whole is skipped",
                        name_, next_index_));
      }
      if (!decoded || closing_) return EndOfSource{};
      ++skipped_;
    }
  }

  // Damage may take the start of a frame, which then is never seen. At a steady rate its time shows it.
  std::int64_t UncountedLosses(const VideoFrame& after_gap) const {
    constexpr std::int64_t kMostUncounted = 5;
    const std::optional<double> fps = decoder_->facts().fps;
    if (!after_gap.time || !last_time_ || !fps) return 0;
    const double gap_s = std::chrono::duration<double>(*after_gap.time - *last_time_).count();
    const std::int64_t uncounted = last_index_ + std::llround(gap_s * *fps) - next_index_;
    return uncounted > 0 && uncounted <= kMostUncounted ? uncounted : 0;
  }

  Frame Rectify(const VideoFrame& decoded) {
    Frame frame = rectifier_.Rectify(decoded.picture);
    if (next_index_ > last_index_ + 1) next_index_ += UncountedLosses(decoded);
    frame.index = next_index_++;
    const double fps = rig().fps.value_or(1);
    if (!uses_own_times_) {
      elapsed_ = FramesLater(frame.index, fps);
    } else if (decoded.time && last_time_ && *decoded.time > *last_time_) {
      elapsed_ += *decoded.time - *last_time_;
    } else {
      elapsed_ += FramesLater(frame.index - last_index_, fps);
    }
    last_index_ = frame.index;
    last_time_ = decoded.time;
    frame.captured.elapsed = elapsed_;
    if (start_time_) frame.captured.utc = *start_time_ + elapsed_;
    return frame;
  }

  const std::string name_;
  const std::unique_ptr<VideoDecoder> decoder_;
  const std::optional<std::int64_t> frame_count_;
  const Rectifier rectifier_;
  const bool uses_own_times_;
  const bool is_remote_;
  const std::optional<UtcTime> start_time_;
  std::int64_t next_index_ = 0;  // A skipped frame keeps its index.
  std::int64_t last_index_ = 0;
  std::atomic<std::int64_t> skipped_ = 0;
  bool has_warned_ = false;
  std::chrono::nanoseconds elapsed_{};
  std::optional<std::chrono::nanoseconds> last_time_;
  std::atomic<bool> closing_ = false;
  std::optional<BackgroundJob<Reading>> next_;  // Last, so that its job ends before the rest goes.
};

class StreamConnection final : public CameraConnection {
 public:
  explicit StreamConnection(std::unique_ptr<VideoDecoder> decoder)
      : decoder_(std::move(decoder)), is_segmented_(decoder_->facts().is_segmented) {}

  void Poll(CaptureSink& sink) override {
    std::optional<VideoFrame> frame = decoder_->Next([&sink] { return sink.ShouldGiveUp(); });
    if (!frame) Fail("the stream has ended");
    if (frame->damaged) {
      sink.Drop(1);
    } else {
      if (is_segmented_ && frame->time) WaitUntilDue(*frame->time, sink);
      sink.Deliver(std::move(frame->picture), CaptureTime(frame->time));
    }
  }

 private:
  // A frame that is off by more shows that the stream's clock drifted or jumped.
  static constexpr std::chrono::seconds kLongestDelay{1};

  // Segments bring seconds of video at once, of which all but the newest frame would be dropped.
  void WaitUntilDue(std::chrono::nanoseconds stream_time, const CaptureSink& sink) const {
    constexpr std::chrono::nanoseconds kNap = std::chrono::milliseconds(50);
    while (origin_ && !sink.ShouldGiveUp()) {
      const std::chrono::nanoseconds early = *origin_ + stream_time - std::chrono::steady_clock::now();
      if (early.count() <= 0 || early > kLongestDelay) return;
      std::this_thread::sleep_for(std::min(early, kNap));
    }
  }

  // Frames arrive in bursts, so they are timed by the stream's own clock, set by the frame that came soonest.
  SteadyTime CaptureTime(std::optional<std::chrono::nanoseconds> stream_time) {
    const SteadyTime now = std::chrono::steady_clock::now();
    if (!stream_time) return now;
    const SteadyTime origin = now - *stream_time;
    if (!origin_ || origin < *origin_) origin_ = origin;
    origin_ = std::max(*origin_, origin - kLongestDelay);
    return *origin_ + *stream_time;
  }

  std::unique_ptr<VideoDecoder> decoder_;
  bool is_segmented_;
  std::optional<SteadyTime> origin_;
};

std::unique_ptr<FrameSource> OpenVideoUnnamed(const std::string& address, const std::string& name,
                                              const RigFile& rig_file,
                                              const std::filesystem::path& login_file) {
  const auto open =
      [address, trust = rig_file.trust, yuv = rig_file.capture.yuv,
       backoff = std::make_shared<LoginBackoff>(address, login_file)](const Interruption& interrupted) {
        std::unique_ptr<VideoDecoder> opened;
        backoff->Attempt([&] { opened = LoadVideoModule().open_decoder(address, trust, yuv, interrupted); });
        return opened;
      };
  const bool is_remote = !address.starts_with("file:");
  const SteadyTime start = std::chrono::steady_clock::now();
  const Interruption late = is_remote ? AfterServerTimeout() : nullptr;
  std::unique_ptr<VideoDecoder> decoder = open(late);
  std::optional<VideoFrame> first = decoder->Next(late);
  while (first && first->damaged) first = decoder->Next(late);
  if (!first) Fail("it has no frame that can be decoded");

  const VideoFacts facts = decoder->facts();
  Geometry geometry = FitGeometry(rig_file, WorkingSize(rig_file, first->picture), DepthInput::kNone);
  AdoptTransfer(rig_file, first->picture.transfer, geometry);
  if (!geometry.rig.fps) geometry.rig.fps = facts.fps;
  if (!is_remote || facts.has_duration) {
    if (!geometry.rig.fps && !first->time)
      Fail("it has no frame times, so {} must give camera.fps", rig_file.Name());
    return std::make_unique<VideoFileSource>(name, std::move(decoder), std::move(*first), std::move(geometry),
                                             rig_file, is_remote);
  }
  return MakeLiveSource({.name = name,
                         .geometry = std::move(geometry),
                         .connection = std::make_unique<StreamConnection>(std::move(decoder)),
                         .reconnect =
                             [open](const CaptureSink& sink) {
                               return std::make_unique<StreamConnection>(
                                   open([&sink] { return sink.ShouldGiveUp(); }));
                             },
                         .opening_time = std::chrono::steady_clock::now() - start,
                         .longest_start = kServerTimeout});
}

}  // namespace

std::unique_ptr<FrameSource> OpenVideo(const std::string& address, const std::string& name,
                                       const RigFile& rig_file, const std::filesystem::path& login_file) {
  return At(name, [&] { return OpenVideoUnnamed(address, name, rig_file, login_file); });
}

}  // namespace gnomon
