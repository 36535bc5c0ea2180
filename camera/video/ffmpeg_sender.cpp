#include <atomic>
#include <condition_variable>
#include <deque>
#include <thread>

#include "camera/video/ffmpeg_sink.h"

namespace gnomon {
namespace {

class Sender final : public PacketSink {
 public:
  Sender(std::string address, const AVFormatContext& layout, std::function<void(const std::string&)> warn)
      : address_(std::move(address)), layout_(layout), warn_(std::move(warn)), thread_([this] { Run(); }) {}

  ~Sender() override { Stop(); }

  void Write(AVPacket& packet) override {
    FfmpegPointer<AVPacket> own(av_packet_alloc());
    av_packet_move_ref(own.get(), &packet);
    const std::lock_guard lock(mutex_);
    // A receiver starts at the newest key frame, and one that falls behind skips to it.
    if (IsKeyFrame(*own) && (!is_connected_ || waiting_.size() > kMostWaitingPackets)) waiting_.clear();
    waiting_.push_back(std::move(own));
    wake_.notify_one();
  }

  void Finish() override { Stop(); }

 private:
  using Clock = std::chrono::steady_clock;

  static constexpr size_t kMostWaitingPackets = 200;
  static constexpr std::chrono::milliseconds kRetryInterval{500};
  static constexpr std::chrono::seconds kLongestStall{5};
  static constexpr std::chrono::seconds kLongestFarewell{1};

  static bool IsKeyFrame(const AVPacket& packet) {
    return packet.stream_index == 0 && (packet.flags & AV_PKT_FLAG_KEY) != 0;
  }

  void Stop() {
    if (!thread_.joinable()) return;
    {
      const std::lock_guard lock(mutex_);
      ended_at_ = Clock::now();
    }
    wake_.notify_one();
    thread_.join();
  }

  bool HasEnded() const { return ended_at_.load() != Clock::time_point(); }

  /// Null once all has been sent.
  FfmpegPointer<AVPacket> NextPacket() {
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [this] { return !waiting_.empty() || HasEnded(); });
    if (waiting_.empty()) return nullptr;
    FfmpegPointer<AVPacket> packet = std::move(waiting_.front());
    waiting_.pop_front();
    return packet;
  }

  void SendToOneReceiver() {
    // As a listener, it waits for its caller for as long as that takes.
    Clock::time_point deadline = Clock::time_point::max();
    const Interruption interrupted = [&] {
      return Clock::now() > deadline || (HasEnded() && Clock::now() > ended_at_.load() + kLongestFarewell);
    };
    if (address_.find("listen") == std::string::npos) deadline = Clock::now() + kLongestStall;
    const std::unique_ptr<PacketSink> muxer = OpenMuxer(address_, layout_, true, &interrupted);
    is_connected_ = true;
    if (std::exchange(has_warned_, false)) warn_("the receiver is there");
    bool has_started = false;
    while (const FfmpegPointer<AVPacket> packet = NextPacket()) {
      has_started = has_started || IsKeyFrame(*packet);
      deadline = Clock::now() + kLongestStall;
      if (has_started) muxer->Write(*packet);
    }
    deadline = Clock::now() + kLongestStall;
    muxer->Finish();
  }

  void Run() {
    do {
      try {
        return SendToOneReceiver();
      } catch (const std::runtime_error& error) {
        is_connected_ = false;
        if (!std::exchange(has_warned_, true))
          warn_(std::string(error.what()) + (HasEnded() ? "" : "; trying again"));
      }
      std::unique_lock lock(mutex_);
      wake_.wait_for(lock, kRetryInterval, [this] { return HasEnded(); });
    } while (!HasEnded());
  }

  const std::string address_;
  const AVFormatContext& layout_;
  const std::function<void(const std::string&)> warn_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<FfmpegPointer<AVPacket>> waiting_;
  std::atomic<Clock::time_point> ended_at_{};
  std::atomic<bool> is_connected_ = false;
  bool has_warned_ = false;
  std::thread thread_;
};

}  // namespace

std::unique_ptr<PacketSink> OpenSender(const std::string& address, const AVFormatContext& layout,
                                       std::function<void(const std::string&)> warn) {
  return std::make_unique<Sender>(address, layout, std::move(warn));
}

}  // namespace gnomon
