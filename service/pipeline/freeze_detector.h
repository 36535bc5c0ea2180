#pragma once

#include "camera/frame.h"

namespace gnomon {

/// Notices a source that keeps sending one picture, as a recorder does that has lost its camera. Compression
/// also makes an empty scene all but constant, but that comes to rest by degrees, while a freeze comes at
/// once.
class FreezeDetector {
 public:
  /// Takes each frame in turn.
  bool IsFrozen(const Frame& frame);

 private:
  // A run of frames, from the one before its first.
  struct Run {
    std::chrono::nanoseconds since{};
    int frames = 0;

    bool Lasts(std::chrono::nanoseconds now, std::chrono::seconds duration) const;
  };

  cv::Mat previous_;
  cv::Mat empty_scene_;      // As it last came to rest by degrees.
  cv::Mat before_rest_;      // The last picture that changed.
  int lively_frames_ = 0;    // In a row, up to that one.
  bool had_movers_ = false;  // In that one.
  Run at_rest_;
  Run identical_;
};

}  // namespace gnomon
