#pragma once

#include <atomic>
#include <deque>
#include <filesystem>
#include <string>

#include "base/thread_pool.h"
#include "camera/frame.h"
#include "camera/rig.h"

namespace gnomon {

/// Saves frames, without loss, as a recording that replays them exactly. Whenever the process dies or the
/// disk fills, the recording opens with every frame that was finished.
class RecordingWriter {
 public:
  enum class Pace {
    kPatient,  ///< Compresses every frame.
    kLive,  ///< Saves a frame uncompressed when the processors are all busy, rather than hold up the source.
  };

  /// Throws if `folder` holds anything: nothing is ever overwritten.
  RecordingWriter(std::filesystem::path folder, const Rig& rig, Pace pace = Pace::kPatient);

  /// Without Finish, it still saves what it can. If that is nothing, it takes its files away again.
  ~RecordingWriter();

  /// Frames are encoded on other threads. Throws if an earlier one could not be saved.
  void Write(const Frame& frame);

  void Finish();

  /// Finishes as far as it can, after an error.
  void SaveWhatIsLeft() noexcept;

  std::int64_t saved_frames() const { return saved_frames_; }

 private:
  struct EncodedFrame {
    Moment captured;
    std::string left;
    std::string second;
  };

  void CheckIntact() const;
  void SaveOldest();
  void Save(const EncodedFrame& frame);
  void SavePicture(const char* subfolder, const std::string& bytes) const;

  std::filesystem::path folder_;
  Pace pace_;
  std::atomic<size_t> compressing_ = 0;
  Frame first_;  // The others must have the same parts.
  std::int64_t saved_frames_ = 0;
  std::chrono::nanoseconds last_elapsed_{};
  bool failed_ = false;
  std::deque<BackgroundJob<EncodedFrame>> encoding_;
};

}  // namespace gnomon
