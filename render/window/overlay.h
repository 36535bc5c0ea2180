#pragma once

#include "render/app/feed.h"

namespace gnomon::render {

/// Draws status, confidence, age and frame time in the window's corner.
void DrawStatus(const FeedStatus& status, float frame_ms);

}  // namespace gnomon::render
