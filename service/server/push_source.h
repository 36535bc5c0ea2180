#pragma once

#include <condition_variable>
#include <mutex>

#include "camera/rectifier.h"
#include "camera/source.h"

namespace gnomon {

namespace v1 {
class PushedFrame;
}

/// A live source whose frames a client sends.
class PushSource : public FrameSource {
 public:
  explicit PushSource(Rig rig, std::shared_ptr<const ToneMapper> tone_mapper = {});

  /// For the frames from now on. Call it on the thread that reads.
  void ChangeRig(Rig rig, std::shared_ptr<const ToneMapper> tone_mapper);

  /// Replaces a frame that has not been read yet. Throws std::invalid_argument if it does not fit the rig.
  /// Any thread may call it.
  void Push(const v1::PushedFrame& message);

  const Rig& rig() const override { return rectifier_->rig(); }
  Reading Read(const std::stop_token& stop) override;
  bool IsLive() const override { return true; }
  std::int64_t DroppedFrames() const override;

 private:
  Moment Now() const;

  const std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();

  mutable std::mutex mutex_;
  std::condition_variable_any pushed_;
  std::shared_ptr<const Rectifier> rectifier_;  // It only maps tones.
  std::optional<Frame> newest_;
  std::int64_t next_index_ = 0;
  std::int64_t dropped_ = 0;
  std::chrono::nanoseconds calendar_offset_{};  // Of the client's latest time from ours.
  std::chrono::nanoseconds last_outage_{};
  bool in_outage_ = false;
};

}  // namespace gnomon
