#pragma once

#include "render/real/look.h"
#include "render/real/mover_tracker.h"

namespace gnomon::render {

/// What the compositor carries from one frame of a video to the next.
class VideoMemory {
 public:
  /// Takes the next frame, or the same one again. `area` is where the models are, with a margin. It makes the
  /// shot's movers a soft and steady matte there, and returns the video's look.
  Look Follow(const cv::Rect& area, Shot& shot);

  /// For the frame that was last followed, as the frame before left it.
  MoverTracker& tracker() { return now_.tracker; }

 private:
  /// The part of a frame around the models.
  struct Excerpt {
    std::int64_t frame = -1;
    cv::Rect area;
    cv::Mat3b picture;
    cv::Mat1b matte;
    MoverTracker tracker;
  };

  void MeasureWholePicture(const Shot& shot);

  Excerpt before_;
  Excerpt now_;
  Look look_;
  int frames_seen_ = 0;
  int blurs_measured_ = 0;
  float mean_blur_px_ = 0;
  std::optional<Rgb>
      clipped_albedo_;  ///< Its light over the irradiance, which outlasts a change of exposure.
};

}  // namespace gnomon::render
