#pragma once

#include "render/real/mover_blobs.h"
#include "render/shot.h"

namespace gnomon::render {

class MoverTracker;

/// Disparities that stray from a plane by less than this lie on it.
inline constexpr float kFlatPx = 0.1F;

/// Of disparity.
inline float NearnessPerPixel(const Shot& shot) { return 1 / (shot.view.fx * shot.baseline_m); }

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

}  // namespace gnomon::render
