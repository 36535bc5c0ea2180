#pragma once

#include <memory>
#include <string>
#include <vector>

#include "camera/live/modes.h"
#include "camera/source.h"

namespace gnomon {

/// Opens "v4l2:/dev/video0", or "v4l2:video0" or "v4l2:0" for short, through the kernel's driver.
std::unique_ptr<FrameSource> OpenV4l2Camera(const std::string& source, const RigFile& rig_file);

/// Disturbs no camera that is in use.
std::vector<CameraDevice> ListV4l2Cameras();

}  // namespace gnomon
