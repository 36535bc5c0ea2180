#pragma once

#include "estimation/shadows/casters.h"
#include "estimation/shadows/labels.h"

namespace gnomon {

/// The time from one frame to the next.
struct TimeStep {
  float elapsed_s;   ///< Paces what depends on movers and noise.
  float calendar_s;  ///< Paces what depends on the weather. It differs in a time lapse.

  /// Paces what must follow the sun as well: hardly more than `elapsed_s`, but in a time lapse.
  float AgeingS() const { return elapsed_s + (calendar_s - elapsed_s) / 200; }
};

/// What the casters' shadows showed in one frame.
enum class ShadowEvidence { kNone, kPresent, kAbsent };

/// All that the light meter reads in one frame, beyond the picture.
struct LightScene {
  const Labels& labels;
  std::span<const cv::Point> shadows;
  const std::optional<GroundCamera>& view;
  const Casters& casters;
  std::optional<Eigen::Vector3f> sun_in_ground;
  float sun_elevation_deg;
  bool night;
  ShadowEvidence evidence;
};

}  // namespace gnomon
