#pragma once

#include <filesystem>
#include <memory>

#include "camera/rig_file.h"
#include "camera/source.h"

namespace gnomon {

/// Plays a recording's folder. The next few frames are decoded on other threads while one is in use.
std::unique_ptr<FrameSource> OpenRecording(const std::filesystem::path& folder, const RigFile& rig_file);

}  // namespace gnomon
