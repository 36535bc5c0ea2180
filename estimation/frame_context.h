#pragma once

#include "estimation/shadows/casters.h"
#include "estimation/shadows/labelling.h"
#include "estimation/stabilization/warp.h"
#include "estimation/sun/shadow_fit.h"

namespace gnomon {

/// All that does not outlive a frame, in the order in which the stages add it.
struct FrameContext {
  FrameContext(const Frame& captured, const Warp& of_view) : frame(captured), warp(of_view) {}
  FrameContext(const FrameContext&) = delete;
  FrameContext& operator=(const FrameContext&) = delete;

  /// The time that it counts for as evidence.
  Seconds Glance() const { return std::min(interval, kTiming.longest_glance); }

  Frame frame;     ///< With the sway undone, once it has been stabilized.
  Warp warp;       ///< Where the scene's view lay in the frame as it was captured.
  Seconds step{};  ///< Since the scene's last frame.
  bool is_analysed = false;
  Exposure exposure;
  Changes changes;  ///< May be empty in a frame that is not analysed, until its maps are asked for.

  // Only in frames that are analysed, or whose maps are asked for.
  Seconds interval{};  ///< Since the last frame that was analysed.
  std::optional<Labelling> labelling;
  Casters casters;  ///< With depth and a known sun, each where it covers its shadow best.
  std::optional<ShadowFit> shadow_fit;
  std::optional<TimedEvidence>
      vehicle_evidence;                  ///< With depth: the segmenter's, of this frame or a recent one.
  bool darkness_may_be_contact = false;  ///< The ground beside a vehicle is dark in any weather.
  bool shows_person = false;             ///< To a single camera.
  bool shadows_can_vote = false;         ///< They look like the sun's, and lie where it would put them.
  cv::Mat1b mover_distance;              ///< In cells, to the nearest mover or shadow.
  float picture_change_log = 0;
};

}  // namespace gnomon
