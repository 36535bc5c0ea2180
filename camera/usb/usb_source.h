#pragma once

#include <memory>
#include <string>
#include <vector>

#include "camera/live/modes.h"
#include "camera/source.h"

namespace gnomon {

/// Opens "usb:VID:PID", "usb:VID:PID:SERIAL" or "usb:VID:PID@PORT" through libusb.
std::unique_ptr<FrameSource> OpenUsbCamera(const std::string& source, const RigFile& rig_file);

/// Throws unless `source` has one of those forms. It looks for no camera.
void CheckUsbSource(const std::string& source);

/// Each with the shortest source that tells it from the others. Disturbs no camera that is in use.
std::vector<CameraDevice> ListUsbCameras();

}  // namespace gnomon
