#pragma once

#include <opencv2/core/mat.hpp>
#include <optional>

#include "camera/calibration/calibration.h"

namespace gnomon {

/// How one eye's pictures become those of the rectified pinhole.
struct EyeRectification {
  Lens lens;
  cv::Matx33d rectified_from_raw = cv::Matx33d::eye();
};

/// One pinhole for both eyes, so that a point lies on the same row in both, and at infinity in the same
/// column.
struct Rectification {
  cv::Size size;
  Intrinsics pinhole;
  EyeRectification left;
  std::optional<EyeRectification> right;

  /// Whether the eye's pictures are right as they are.
  bool Keeps(const EyeRectification& eye) const;

  /// For each rectified pixel, where it lies in the eye's raw picture.
  cv::Mat2f RawPositions(const EyeRectification& eye) const;
};

/// Keeps the lenses' mean focal length, or zooms in just enough to leave no border without picture.
Rectification Rectify(const CalibratedView& view, cv::Size size);

}  // namespace gnomon
