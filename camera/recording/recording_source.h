#pragma once

#include <filesystem>
#include <memory>

#include "camera/rig_file.h"
#include "camera/source.h"

namespace gnomon {

/// Plays a recording's folder. The next few frames are decoded on other threads while one is in use.
std::unique_ptr<FrameSource> OpenRecording(const std::filesystem::path& folder, const RigFile& rig_file);

/// Plays a plain folder of pictures, those that a pattern such as "IMG_%04d.JPG" names, or one picture.
std::unique_ptr<FrameSource> OpenPictures(const std::filesystem::path& pictures, const RigFile& rig_file);

}  // namespace gnomon
