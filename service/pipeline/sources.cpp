#include "service/pipeline/sources.h"

#include <condition_variable>
#include <mutex>

#include "base/fail.h"
#include "camera/open_source.h"
#include "service/pipeline/rig_follower.h"
#include "simulation/demo/demo_source.h"

namespace gnomon {
namespace {

class PacedSource : public FrameSource {
 public:
  explicit PacedSource(std::unique_ptr<FrameSource> source) : source_(std::move(source)) {}

  const Rig& rig() const override { return source_->rig(); }
  std::optional<std::int64_t> FrameCount() const override { return source_->FrameCount(); }

  Reading Read(const std::stop_token& stop) override {
    Reading reading = source_->Read(stop);
    const Frame* frame = std::get_if<Frame>(&reading);
    if (frame == nullptr) return reading;

    const auto now = std::chrono::steady_clock::now();
    const std::chrono::nanoseconds elapsed = frame->captured.elapsed;
    const auto gap = std::max(elapsed - previous_.value_or(elapsed), std::chrono::nanoseconds());
    due_ = previous_ ? std::max(due_ + gap, now - kMostToCatchUp) : now;
    previous_ = elapsed;

    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_until(lock, stop, due_, [] { return false; });
    if (stop.stop_requested()) return EndOfSource();
    return reading;
  }

 private:
  // After a hiccup the next few frames come sooner; a longer delay is not made up for.
  static constexpr std::chrono::milliseconds kMostToCatchUp{100};

  std::unique_ptr<FrameSource> source_;
  std::optional<std::chrono::nanoseconds> previous_;
  std::chrono::steady_clock::time_point due_;
};

class LoopedSource : public FrameSource {
 public:
  LoopedSource(std::unique_ptr<FrameSource> first_pass,
               std::function<std::unique_ptr<FrameSource>()> open_again)
      : rig_(first_pass->rig()),
        is_one_picture_(first_pass->FrameCount() == 1),
        pass_(std::move(first_pass)),
        open_again_(std::move(open_again)) {}

  const Rig& rig() const override { return rig_; }
  std::optional<std::int64_t> FrameCount() const override {
    return is_one_picture_ ? std::optional<std::int64_t>(1) : std::nullopt;
  }

  Reading Read(const std::stop_token& stop) override {
    Reading reading = pass_->Read(stop);
    const bool restarts = std::holds_alternative<EndOfSource>(reading) && !stop.stop_requested();
    if (restarts && picture_) {
      reading = *picture_;
    } else if (restarts) {
      pass_ = open_again_();
      if (pass_->rig().size != rig_.size) Fail("the pictures' size has changed since the loop began");
      reading = pass_->Read(stop);
    }
    if (Frame* frame = std::get_if<Frame>(&reading)) {
      if (is_one_picture_) picture_ = *frame;
      if (restarts) shift_ = latest_ + step_ - frame->captured.elapsed;
      frame->captured.elapsed += shift_;
      if (next_index_ > 0 && frame->captured.elapsed > latest_) step_ = frame->captured.elapsed - latest_;
      latest_ = frame->captured.elapsed;
      frame->index = next_index_++;
    }
    return reading;
  }

 private:
  Rig rig_;
  bool is_one_picture_;
  std::optional<Frame> picture_;
  std::unique_ptr<FrameSource> pass_;
  std::function<std::unique_ptr<FrameSource>()> open_again_;
  std::int64_t next_index_ = 0;
  std::chrono::nanoseconds shift_{};
  std::chrono::nanoseconds latest_{};
  std::chrono::nanoseconds step_ = std::chrono::milliseconds(100);  // Stays for a recording of one frame.
};

}  // namespace

bool IsPath(const std::string& source) {
  return source != kDemoSourceName && source != kPushSourceName && !source.starts_with("v4l2:") &&
         !source.starts_with("usb:") && source.find("://") == std::string::npos;
}

std::unique_ptr<FrameSource> OpenNamedSource(const SourceName& name) {
  if (name.source == kPushSourceName)
    Fail("only gnomond can take the source push (for a folder, say ./push)");
  if (name.source != kDemoSourceName) return OpenSource(name.source, name.rig_file, name.login_file);
  if (name.rig_file) Fail("the demo has its own rig: leave out {}", name.rig_file->string());
  return std::make_unique<DemoSource>(DemoOptions());
}

std::unique_ptr<FrameSource> OpenForServing(const SourceName& name, bool loop, bool rig_may_come) {
  const auto served = [loop](const std::function<std::unique_ptr<FrameSource>()>& open) {
    std::unique_ptr<FrameSource> source = open();
    if (source->IsLive()) return source;
    return Paced(loop ? Looped(std::move(source), open) : std::move(source));
  };
  const std::optional<std::filesystem::path> file = RigFileOf(name.source, name.rig_file);
  if (!file || name.source == kDemoSourceName || name.source == kPushSourceName)
    return served([name] { return OpenNamedSource(name); });
  RigFile first = rig_may_come && !std::filesystem::exists(*file) ? RigFile() : ReadRigFile(*file);
  first.path = *file;
  const auto open = [name, served](const RigFile& rig) {
    return served([name, rig] { return OpenSourceWith(name.source, rig, name.login_file); });
  };
  return FollowingItsRig({.first = std::move(first), .open = open, .is_exclusive = true});
}

std::unique_ptr<FrameSource> Paced(std::unique_ptr<FrameSource> source) {
  return std::make_unique<PacedSource>(std::move(source));
}

std::unique_ptr<FrameSource> Looped(std::unique_ptr<FrameSource> first_pass,
                                    std::function<std::unique_ptr<FrameSource>()> open_again) {
  return std::make_unique<LoopedSource>(std::move(first_pass), std::move(open_again));
}

}  // namespace gnomon
