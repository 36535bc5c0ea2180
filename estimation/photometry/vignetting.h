#pragma once

#include <span>

#include "camera/camera_model.h"
#include "estimation/grid.h"

namespace gnomon {

/// The mean share of the light that the lens lets through to these cells. Vignetting cancels in a shadow's
/// ratio, and passes for albedo elsewhere, so only what sets the light's strength is divided by this.
inline float MeanFalloff(float vignetting, const Grid& grid, std::span<const cv::Point> cells) {
  if (vignetting == 0) return 1;
  const CameraModel lens{.response = {}, .vignetting = vignetting};
  float sum = 0;
  for (const cv::Point cell : cells) sum += lens.Falloff(grid.CentreOf(cell), grid.picture());
  return sum / ToFloat(cells.size());
}

}  // namespace gnomon
