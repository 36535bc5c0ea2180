#pragma once

#include "camera/rig.h"
#include "camera/rig_file.h"

namespace gnomon {

/// What a source has besides its left picture.
enum class DepthInput { kNone, kRightPicture, kDisparity };

/// The rig of a source whose pictures have `size`. Throws if the file does not fit them.
Rig FitRig(const RigFile& file, cv::Size size, DepthInput depth);

}  // namespace gnomon
