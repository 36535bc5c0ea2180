#pragma once

#include <array>
#include <span>

#include "render/real/mover_blobs.h"
#include "render/shot.h"

namespace gnomon::render {

/// Follows the movers of a single camera, so that each keeps its own place while others overlap it in the
/// picture, or its feet are hidden. It knows a mover by its box and by the colours of its upper and lower
/// half.
class MoverTracker {
 public:
  /// Takes the next frame's blobs, and gives them `foot_rows` where it can.
  void Follow(const Shot& shot, std::span<MoverBlob> blobs);

 private:
  static constexpr int kLevels = 8;  ///< Of each channel.
  using Colours = std::array<float, std::size_t{2} * kLevels * kLevels * kLevels>;

  struct Track {
    cv::Rect2f box;
    cv::Point2f step = {};  ///< In one frame.
    float area = 0;
    float stature = 0;     ///< Its height over the camera's, which walking does not change.
    Colours colours = {};  ///< The share of its pixels in each bin.
    int frames_alone = 0;
    int frames_unseen = 0;

    std::size_t BinOf(const cv::Vec3b& bgr, int row) const;
    void MoveTo(const cv::Rect2f& seen, float trust);
  };

  static void Learn(const Shot& shot, MoverBlob& blob, Track& track);
  static void Share(const Shot& shot, std::span<Track* const> tracks, MoverBlob& blob);

  std::vector<Track> tracks_;
};

}  // namespace gnomon::render
