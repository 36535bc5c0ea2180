#pragma once

#include "render/real/mover_blobs.h"
#include "render/shot.h"

namespace gnomon::render {

class MoverTracker;

/// The stand-ins as the camera sees them.
struct StandInMap {
  cv::Rect area;
  cv::Mat4f surfaces;  ///< The world's normal, and nearness, which is 0 where there is none.

  float NearnessAt(cv::Point pixel) const {
    return area.contains(pixel) ? surfaces(pixel - area.tl())[3] : 0;
  }
};

/// The real geometry: the ground plane, and the things that stand out from it.
struct RealScene {
  cv::Mat1f things;  ///< Their nearness; 0 on the ground and the sky.
  cv::Mat1b movers;  ///< Nonzero on the things that move.
  /// False for a single camera. Its things are only its movers and the stand-ins.
  bool has_depth = false;
  StandInMap stand_ins = {};

  cv::Rect sharp = {};
  /// Within `sharp`: the nearness of the still things, that of the movers, and the share that those cover.
  cv::Mat4f occluders = {};

  bool IsStandIn(cv::Point pixel) const {
    return things(pixel) > 0 && things(pixel) == stand_ins.NearnessAt(pixel);
  }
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
/// the picture's edges. A `tracker` is given this frame's movers.
RealScene ReconstructScene(const Shot& shot, const cv::Rect& sharp, const StandInMap& stand_ins = {},
                           MoverTracker* tracker = nullptr);

/// The nearness, within `area`, of the things that receive virtual shadows. A single camera's movers do not,
/// so that its map is the same in each frame.
cv::Mat1f ReceiverNearness(const RealScene& scene, const cv::Rect& area);

/// The world's normal (red, green, blue) and the sun's share (alpha) within `area`, all times 127. What
/// receives no virtual shadow has a negative share, and the normal of what is behind it.
cv::Mat ReceiverMap(const Shot& shot, const RealScene& scene, const cv::Rect& area);

}  // namespace gnomon::render
