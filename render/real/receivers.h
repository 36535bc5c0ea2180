// The real surfaces on which virtual shadows fall.
#pragma once

#include "render/real/real_scene.h"

namespace gnomon::render {

/// The nearness, within `area`, of the things that receive virtual shadows. A single camera's movers do not,
/// so that its map is the same in each frame.
cv::Mat1f ReceiverNearness(const RealScene& scene, const cv::Rect& area);

/// The world's normal (red, green, blue) and the sun's share (alpha) within `area`, all times 127. What
/// receives no virtual shadow has a negative share, and the normal of what is behind it.
cv::Mat ReceiverMap(const Shot& shot, const RealScene& scene, const cv::Rect& area);

}  // namespace gnomon::render
