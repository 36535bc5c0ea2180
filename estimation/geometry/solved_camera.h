#pragma once

#include "camera/rig.h"
#include "estimation/daylight/directions.h"

namespace gnomon {

/// Standard deviations; 0 for what the rig states.
struct CameraDeviations {
  double focal_log = 0;
  double height_log = 0;
  double tilt_deg = 0;  ///< Of pitch and roll together.
  double horizon = 0;   ///< Of its place in the picture, as an angle; it is often known better than the tilt.
  /// What the camera's doubt does to the sun that shadows give.
  double sun_azimuth_deg = 0;
  double sun_elevation_deg = 0;
};

/// A single camera over level ground, as the rig states it or the scene has shown it.
struct SolvedCamera {
  Intrinsics intrinsics;
  Pose pose;  ///< Its heading is 0.
  CameraDeviations deviations;
};

}  // namespace gnomon
