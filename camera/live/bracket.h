#pragma once

#include <functional>

#include "camera/source.h"
#include "camera/tone/response_fit.h"

namespace gnomon {

/// Steps a camera's exposure by whole stops from dark to bright, puts it back, and fits its tone curve. That
/// takes about 60 frames, which nobody else gets; `on_frame` is called for each. Returns nothing if the
/// source has no such control. Throws with the cause if the light changes, the pictures fit no curve, the
/// camera is lost or `stop` is requested.
std::optional<MeasuredResponse> BracketCamera(FrameSource& camera, const std::stop_token& stop,
                                              const std::function<void()>& on_frame);

}  // namespace gnomon
