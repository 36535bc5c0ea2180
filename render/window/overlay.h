#pragma once

#include "render/window/viewer_state.h"

namespace gnomon::render {

/// Draws status, confidence, age and frame time in the window's corner, and the keys if they are asked for.
void DrawStatus(const FeedStatus& status, float frame_ms, const ViewerState& state);

/// Draws the panel of controls. Returns whether one is in use. `picture` is the one in the window.
bool DrawControls(const cv::Mat3b& picture, ViewerState& state);

/// The slider that scrubs a file of so many frames.
void DrawTimeline(std::int64_t length, ViewerState& state);

}  // namespace gnomon::render
