#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "camera/source.h"
#include "camera/source_name.h"

namespace gnomon {

/// Opens a recording's folder, a video file, a stream's URL, "v4l2:DEVICE" or "usb:VID:PID".
/// `rig_file` gives its rig, in place of a recording's own.
/// Throws std::runtime_error with the cause if the source cannot work.
std::unique_ptr<FrameSource> OpenSource(const std::string& source,
                                        const std::optional<std::filesystem::path>& rig_file);

}  // namespace gnomon
