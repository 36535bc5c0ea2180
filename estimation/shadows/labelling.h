#pragma once

#include <span>

#include "estimation/grid.h"
#include "estimation/shadows/labels.h"

namespace gnomon {

/// What one frame says about whether the sun shines.
struct SunEvidence {
  float log_odds = 0;  ///< Positive for sunshine.
  float weight = 0;    ///< 0 without casters in view, up to 1 for a clear view of them.
};

struct TimedEvidence {
  SunEvidence evidence;
  Seconds seen_at;  ///< The scene's age.
};

/// The movers and shadows of one frame.
struct Labelling {
  explicit Labelling(const Grid& grid) : labels(grid.picture()), busy_cells(grid.cells(), 0) {}

  void MarkBusy(Grid grid, std::span<const cv::Point> pixels) {
    std::uint8_t* const busy = busy_cells.data;
    for (const cv::Point pixel : pixels) busy[grid.IndexOf(grid.CellOf(pixel))] = 255;
  }

  Labels labels;
  // The pixels with each label, so that no pass reads more of them than it needs.
  std::vector<cv::Point> movers;
  std::vector<cv::Point> candidates;
  std::vector<cv::Point> shadows;
  cv::Mat1b busy_cells;  ///< 255 in the cells that hold part of a mover, or of a candidate joined to one.
  cv::Mat1i groups;      ///< For each cell, from 1: what is so joined. 0 for the rest.
  int group_count = 0;   ///< With that 0.
  SunEvidence evidence;

  /// From the segmenter alone: the logarithm of the share of the ambient light that the casters leave in
  /// their shadows, with one value for each square of `ambient_step_px`.
  cv::Mat1f ambient_log;
  int ambient_step_px = 0;
  float segmented_share = 0;  ///< Of the picture, on which the segmenter was run.
};

}  // namespace gnomon
