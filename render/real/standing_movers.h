#pragma once

#include "render/real/mover_blobs.h"
#include "render/shot.h"

namespace gnomon::render {

/// The nearness of a blob's movers, from where they stand: each is upright on the
/// ground at its lowest point. Movers that touch in the picture keep their own feet. It is 0 off the matte.
cv::Mat1f StandingNearness(const Shot& shot, const MoverBlob& blob);

}  // namespace gnomon::render
