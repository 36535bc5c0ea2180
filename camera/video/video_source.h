#pragma once

#include <memory>
#include <string>

#include "camera/rig_file.h"
#include "camera/source.h"

namespace gnomon {

/// Opens a video by FFmpeg's `address` for it; messages call it `name`. A file, or a URL with a known
/// duration, is played frame by frame. Any other URL is a live source.
std::unique_ptr<FrameSource> OpenVideo(const std::string& address, const std::string& name,
                                       const RigFile& rig_file, const std::filesystem::path& login_file = {});

}  // namespace gnomon
