#pragma once

#include <future>

#include "camera/video/video_writer.h"
#include "render/app/request.h"

namespace gnomon::render {

/// Writes pictures, each on another thread while the next is drawn.
class Recorder {
 public:
  /// Makes the folders, unless `guard` refuses them.
  Recorder(OutputOptions options, OutputGuard guard);

  /// Needs the fill and the shadow only if it writes layers. Throws if the picture before could not be
  /// written.
  void Write(const Take& take, const Keyed& pictures);
  void Finish();

 private:
  void WriteNow(std::int64_t number, double fps, const Keyed& pictures);

  void WriteHeld(std::int64_t times);

  OutputOptions options_;
  std::int64_t next_number_ = 0;
  std::int64_t shift_ = 0;
  std::optional<VideoWriter> video_;
  double fps_ = 0;
  cv::Mat3b held_;
  std::int64_t held_number_ = 0;
  std::future<void> writing_;
};

}  // namespace gnomon::render
