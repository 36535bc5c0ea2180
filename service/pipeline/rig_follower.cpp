#include "service/pipeline/rig_follower.h"

#include <spdlog/spdlog.h>
#include <sys/stat.h>

#include <thread>

#include "base/fail.h"
#include "base/picture_size.h"

namespace gnomon {
namespace {

// A change counts once two looks in a row agree, so that a file is not read while an editor writes it.
constexpr std::chrono::milliseconds kLookInterval{400};

std::string FileStamps(const RigFile& rig_file) {
  std::vector<std::filesystem::path> files = rig_file.named_files;
  files.push_back(rig_file.path);
  std::string stamps;
  for (const std::filesystem::path& file : files) {
    struct stat status {};
    stat(file.c_str(), &status);
    stamps += fmt::format("{} {} {}.{};", status.st_ino, status.st_size, status.st_ctim.tv_sec,
                          status.st_ctim.tv_nsec);
  }
  return stamps;
}

class RigFollower final : public FrameSource {
 public:
  explicit RigFollower(RigFollowing following)
      : open_(std::move(following.open)),
        file_(std::move(following.first)),
        tried_(FileStamps(file_)),
        source_(open_(file_)),
        rig_(source_->rig()),
        is_live_(source_->IsLive()),
        is_exclusive_(following.is_exclusive && is_live_) {}

  const Rig& rig() const override { return rig_; }
  int RigVersion() const override { return version_; }
  bool IsLive() const override { return is_live_; }
  std::optional<std::int64_t> FrameCount() const override {
    return source_ ? source_->FrameCount() : std::nullopt;
  }
  std::int64_t DroppedFrames() const override {
    return dropped_before_ + (source_ ? source_->DroppedFrames() : 0);
  }

  std::optional<double> OverrideExposure(std::optional<double> factor) override {
    is_overridden_ = factor.has_value();
    return source_ ? source_->OverrideExposure(factor) : std::nullopt;
  }

  Reading Read(const std::stop_token& stop) override {
    // A camera that is away could not tell a wrong rig from a right one.
    if (!is_overridden_ && (has_frames_ || !is_exclusive_) && HasChanged()) TakeUpChange();
    Reading reading = ReadOrReopen(stop);
    Frame* frame = std::get_if<Frame>(&reading);
    has_frames_ = frame != nullptr;
    if (frame != nullptr) {
      if (!index_shift_) index_shift_ = next_index_ - frame->index;
      frame->index += *index_shift_;
      next_index_ = frame->index + 1;
      RunOn(frame->captured);
    } else if (Outage* outage = std::get_if<Outage>(&reading)) {
      RunOn(outage->noticed);
    }
    return reading;
  }

 private:
  using Clock = std::chrono::steady_clock;

  bool HasChanged() {
    if (Clock::now() < next_look_) return false;
    next_look_ = Clock::now() + kLookInterval;
    const std::string before = std::exchange(seen_, FileStamps(file_));
    return seen_ == before && std::exchange(tried_, seen_) != seen_;
  }

  void TakeUpChange() {
    try {
      RigFile changed = ReadRigFile(file_.path);
      const std::string stamps = FileStamps(changed);
      if (is_exclusive_) Replace(nullptr);
      Open(changed);
      file_ = std::move(changed);
      tried_ = stamps;
      spdlog::info("took up the changed rig {}", file_.path.string());
    } catch (const std::exception& error) {
      spdlog::warn("the changed rig is not used, and the old one stays: {}", error.what());
    }
  }

  void Open(const RigFile& file) {
    std::shared_ptr<FrameSource> opened = open_(file);
    if (opened->rig().size != rig_.size) {
      Fail("it changes the pictures from {} to {}, which needs a restart", SizeText(rig_.size),
           SizeText(opened->rig().size));
    }
    rig_ = opened->rig();
    ++version_;
    Replace(std::move(opened));
  }

  void Replace(std::shared_ptr<FrameSource> source) {
    dropped_before_ = DroppedFrames() - (source ? source->DroppedFrames() : 0);
    source_ = std::move(source);
    index_shift_.reset();
    time_shift_.reset();
  }

  Reading ReadOrReopen(const std::stop_token& stop) {
    try {
      if (!source_) Open(file_);
    } catch (const std::runtime_error& error) {
      std::this_thread::sleep_for(kLookInterval);
      time_shift_.reset();
      return Outage{{{}, std::chrono::system_clock::now()}, error.what()};
    }
    return source_->Read(stop);
  }

  void RunOn(Moment& moment) {
    const Clock::time_point now = Clock::now();
    if (!time_shift_) time_shift_ = latest_ + (now - read_at_) - moment.elapsed;
    latest_ = moment.elapsed += *time_shift_;
    read_at_ = now;
  }

  const std::function<std::shared_ptr<FrameSource>(const RigFile&)> open_;
  RigFile file_;
  std::string tried_;
  std::string seen_;
  std::shared_ptr<FrameSource> source_;  // Null while a camera that was closed cannot be opened.
  Rig rig_;
  const bool is_live_;
  const bool is_exclusive_;
  bool is_overridden_ = false;
  bool has_frames_ = false;
  int version_ = 0;
  Clock::time_point next_look_;
  Clock::time_point read_at_;
  std::int64_t dropped_before_ = 0;
  std::int64_t next_index_ = 0;
  std::optional<std::int64_t> index_shift_ = 0;
  std::chrono::nanoseconds latest_{};
  std::optional<std::chrono::nanoseconds> time_shift_ = latest_;
};

}  // namespace

std::unique_ptr<FrameSource> FollowingItsRig(RigFollowing following) {
  return std::make_unique<RigFollower>(std::move(following));
}

}  // namespace gnomon
