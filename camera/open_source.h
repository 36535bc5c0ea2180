#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "camera/source.h"
#include "camera/source_name.h"

namespace gnomon {

/// Opens a recording's folder, pictures, a video file, a stream's URL, "v4l2:DEVICE" or "usb:VID:PID".
/// `rig_file` gives its rig, in place of a recording's own. `login_file` remembers that a stream refused its
/// password. Throws std::runtime_error with the cause if the source cannot work.
std::unique_ptr<FrameSource> OpenSource(const std::string& source,
                                        const std::optional<std::filesystem::path>& rig_file,
                                        const std::filesystem::path& login_file = {});

struct RigFile;

/// The same, with the rig that RigFileOf() names already read.
std::unique_ptr<FrameSource> OpenSourceWith(const std::string& source, const RigFile& rig,
                                            const std::filesystem::path& login_file = {});

/// The rig file that a source uses: the one that is given, or else a folder's own.
std::optional<std::filesystem::path> RigFileOf(const std::string& source,
                                               const std::optional<std::filesystem::path>& given);

}  // namespace gnomon
