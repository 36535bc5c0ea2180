#pragma once

#include "render/window/viewer_state.h"

namespace gnomon::render {

/// Draws what only the window shows: the outlines of stand-ins and of the selected cut's solids, and the
/// ground grid.
void DrawGuides(const Shot& shot, const ViewerState& state, cv::Mat3b& picture);

}  // namespace gnomon::render
