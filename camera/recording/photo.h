#pragma once

#include <filesystem>

#include "camera/rig_file.h"

namespace gnomon {

/// Turned upright as its EXIF says.
cv::Mat3b ReadPhoto(const std::filesystem::path& file);

/// The rig, with the lens, the place and the time that it leaves out taken from the photo's EXIF.
RigFile WithExif(RigFile rig_file, const std::filesystem::path& photo, cv::Size upright_size);

}  // namespace gnomon
