#pragma once

#include "estimation/photometry/curve_estimator.h"
#include "estimation/photometry/glare.h"

namespace gnomon {

/// What is being inferred about the camera. A part that the rig settles is absent.
struct CameraState {
  explicit CameraState(const Rig& rig) {
    if (rig.response_origin < ResponseOrigin::kMeasured) curve.emplace(rig);
    if (rig.response_origin < ResponseOrigin::kStated && !rig.glare) glare.emplace();
  }

  std::optional<CurveEstimator> curve;
  std::optional<GlareEstimator> glare;
  cv::Mat3b last_still_picture;  ///< The last analysed frame, if it did not sway.
  RowSweep noise_sweep;
  Seconds revised_at{};
};

}  // namespace gnomon
