#pragma once

#include "service/server/snapshot.h"

namespace gnomon::analysis {

/// One picture of all stages: frame, disparity, normals, shadows, votes, and a ball under the estimated
/// light.
cv::Mat3b DrawInspectionSheet(const Snapshot& snapshot);

}  // namespace gnomon::analysis
