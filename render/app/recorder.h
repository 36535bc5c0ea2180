#pragma once

#include <atomic>
#include <future>

#include "camera/video/video_writer.h"
#include "render/app/request.h"

namespace gnomon::render {

/// Writes pictures, each on another thread while the next is drawn.
class Recorder {
 public:
  /// Throws if `guard` refuses an output, or a video cannot take its options. It only makes the folders.
  Recorder(OutputOptions options, OutputGuard guard);

  /// Live outputs are paced unless the takes come `at_own_pace`. Throws if the picture before could not be
  /// written.
  void Write(const Take& take, const Keyed& pictures, bool at_own_pace);
  void Finish();

  /// Whether all that it writes goes to a reader that has gone.
  bool IsUnread() const { return is_unread_; }

 private:
  struct Written {
    std::int64_t number = 0;
    Keyed pictures;
    std::shared_ptr<const void> pixels;  ///< Keeps the plain picture alive.
  };

  std::vector<std::filesystem::path> Folders() const;
  VideoOptions AlphaOptions() const;
  void WriteNow(const Written& frame, double fps, bool at_own_pace);
  void WriteToVideos(const Keyed& pictures, std::int64_t times);

  OutputOptions options_;
  std::int64_t next_number_ = 0;
  std::int64_t shift_ = 0;
  std::optional<VideoWriter> video_;
  std::optional<VideoWriter> alpha_video_;
  double fps_ = 0;
  std::optional<Written> latest_;
  bool holds_first_ = false;
  std::atomic<bool> is_unread_ = false;
  std::future<void> writing_;
};

}  // namespace gnomon::render
