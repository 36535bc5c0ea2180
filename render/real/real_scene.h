#pragma once

#include "render/shot.h"

namespace gnomon::render {

/// The real geometry: the ground plane, and the things that stand out from it.
struct RealScene {
  cv::Mat1f things;  ///< Their nearness; 0 on the ground and the sky.
  cv::Mat1b movers;  ///< Nonzero on the things that move.
  /// False for a single camera. Its things are only its movers, stood upright where they touch the ground.
  bool has_depth = false;
};

/// The ground plane's nearness at each pixel; not positive above the horizon.
class GroundNearness {
 public:
  explicit GroundNearness(const Shot& shot);

  float operator()(int column, int row) const {
    return origin_ + across_ * static_cast<float>(column) + down_ * static_cast<float>(row);
  }

 private:
  float origin_;
  float across_;
  float down_;
};

/// Turns noisy disparity with holes into whole surfaces. Within `sharp`, their outlines are also moved onto
/// the picture's edges.
RealScene ReconstructScene(const Shot& shot, const cv::Rect& sharp);

/// The world's normal (red, green, blue) and the sun's share (alpha) within `area`, all times 127. What
/// receives no virtual shadow has a zero normal.
cv::Mat ReceiverMap(const Shot& shot, const RealScene& scene, const cv::Rect& area);

}  // namespace gnomon::render
