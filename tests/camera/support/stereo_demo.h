#pragma once

#include "simulation/demo/demo_source.h"

namespace gnomon {

/// The demo scene through two eyes as far apart as a ZED's.
inline DemoOptions StereoDemoOptions(cv::Size eye, double fps) {
  DemoOptions options;
  options.size = eye;
  options.depth = DemoOptions::Depth::kRightPicture;
  options.baseline_m = 0.12;
  options.fps = fps;
  return options;
}

}  // namespace gnomon
