#pragma once

#include "estimation/geometry/figure_tracks.h"
#include "estimation/geometry/skyline.h"
#include "estimation/geometry/solved_camera.h"
#include "estimation/geometry/vanishing_points.h"

namespace gnomon {

/// All that bears on a single camera's lens and pose.
struct CameraEvidence {
  cv::Size picture;
  std::optional<Intrinsics> intrinsics;  ///< What is stated is kept.
  PartialPose pose;
  std::vector<KnownLength> known_lengths;
  std::vector<VanishingPoint> vanishing_points;
  std::optional<SkylineDip> skyline;
  std::vector<Track> tracks;
  double turn_focal_log = 0;     ///< The mean of what turns of the camera have shown, in pixels...
  double turn_weight = 0;        ///< ...and the inverse of its variance.
  std::optional<SkyAngles> sun;  ///< In the world, by the clock, when the latest shadows were seen.
};

/// The most probable camera, with square pixels and its principal point in the centre. Without evidence that
/// is a usual one, with wide deviations.
SolvedCamera SolveCamera(const CameraEvidence& evidence);

}  // namespace gnomon
