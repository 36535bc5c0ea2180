#pragma once

#include <opencv2/core/mat.hpp>
#include <optional>
#include <string>
#include <vector>

#include "camera/calibration/calibration.h"

namespace gnomon {

struct Checkerboard {
  cv::Size inner_corners;  ///< Where four squares meet: a board of 10 by 7 squares has 9 by 6.
  double square_m = 0;     ///< A single camera needs none.
};

/// The board's corners in both eyes, in the same order.
struct BoardObservation {
  std::vector<cv::Point2f> left;
  std::vector<cv::Point2f> right;  ///< Empty for a single camera.
};

/// Nothing unless both eyes see the whole board. `right` is empty for a single camera.
std::optional<BoardObservation> FindBoard(const cv::Mat3b& left, const cv::Mat3b& right,
                                          const Checkerboard& board);

struct BoardCalibration {
  CalibratedView view;
  double reprojection_error_px = 0;  ///< Root mean square over all corners.
  double row_error_px = 0;           ///< The same, of the rows' difference between the eyes after rectifying.
  size_t used = 0;                   ///< Observations; at most 40, spread evenly.
  std::vector<size_t>
      outliers;  ///< Observations that were left out, as after the board moved between the eyes.
};

/// Throws if the observations are too few or too alike to fix the lenses, or fit no rigid pair of cameras.
BoardCalibration CalibrateFromBoard(const std::vector<BoardObservation>& observations, cv::Size picture_size,
                                    const Checkerboard& board);

/// The text of a file for `camera.calibration`, in OpenCV's format, with size and unit added.
std::string CalibrationText(const BoardCalibration& calibration);

}  // namespace gnomon
