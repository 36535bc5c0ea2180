#pragma once

#include <memory>

#include "camera/live/connection.h"
#include "camera/usb/uvc_camera.h"

namespace gnomon {

/// Starts the camera in `mode`, over its bulk or isochronous endpoint. Throws if it lacks that mode.
std::unique_ptr<CameraConnection> StartUvcStream(std::unique_ptr<UvcCamera> camera, const CameraMode& mode,
                                                 const CaptureSettings& settings);

}  // namespace gnomon
