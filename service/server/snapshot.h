#pragma once

#include "estimation/estimator.h"

namespace gnomon {

/// One frame with all that is known about it.
struct Snapshot {
  Rig rig;
  Frame frame;  ///< With its disparity, if the camera has depth. A daemon gives no right picture.
  Estimate estimate;
  SceneMaps maps;
  Inspection inspection;
};

}  // namespace gnomon
