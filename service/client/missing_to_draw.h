#pragma once

#include <string>

#include "gnomon/v1/estimate.pb.h"

namespace gnomon {

inline bool IsWhole(const v1::Pose& pose) {
  return pose.has_heading() && pose.has_pitch() && pose.has_roll() && pose.height() > 0;
}

/// What an estimate lacks for a model to be drawn by it, and how to get that, as sentences. Empty if nothing.
inline std::string MissingToDraw(const v1::Estimate& estimate) {
  const v1::Pose& pose = estimate.pose();
  std::string missing;
  if (!estimate.sky().has_irradiance()) {
    missing +=
        " The light is not known: that takes a shadow on the ground, or things that move without casting "
        "one.";
  }
  if (!pose.has_pitch() || !pose.has_roll() || !(pose.height() > 0)) {
    missing +=
        " The camera's tilt and height are not known: the rig can state them under `pose`, with camera.fx.";
  } else if (!pose.has_heading()) {
    missing += " The camera's heading is not known: that takes a moving shadow, or pose.heading in the rig.";
  }
  return missing.empty() ? "" : "No model can be drawn." + missing;
}

}  // namespace gnomon
