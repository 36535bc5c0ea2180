#pragma once

#include <vector>

#include "estimation/background/background.h"

namespace gnomon {

/// A point of an edge between two even parts of the still scene, as the edge of a shadow is.
struct StillEdge {
  int octave;          ///< Of the pyramid in which it was found; the edge is wider in the coarser ones.
  float length;        ///< That it stands for, over the picture's diagonal.
  cv::Point2f normal;  ///< From dark to bright.
  cv::Point dark_pixel;
  cv::Point bright_pixel;
  Rgb bright;         ///< Radiance.
  Rgb ratio_log;      ///< Of the dark side over the bright.
  float texture_log;  ///< The contrast within the dark side over that within the bright.
  float penumbra;     ///< 0 for a sharp edge, 1 for one that is clearly soft.
};

/// Searches a pyramid whose finest picture has at most `most_pixels`. Edges fainter than `least_step_log` are
/// left out.
std::vector<StillEdge> FindStillEdges(const Background& background, int most_pixels, float least_step_log);

}  // namespace gnomon
