#pragma once

#include <filesystem>
#include <vector>

#include "camera/frame.h"
#include "camera/recording/picture_folder.h"
#include "camera/rig_file.h"

namespace gnomon {

/// When each picture of `left` was taken, from the recording's timestamps or the rig's frame rate.
/// An `unfinished` recording may have more times than pictures, or fewer; then only those are returned.
std::vector<Moment> ReadTimeline(const std::filesystem::path& recording, const PictureFolder& left,
                                 const RigFile& rig_file, bool unfinished);

/// The same for plain pictures. Where their times do not place the sun, they need neither rate nor unbroken
/// numbers.
std::vector<Moment> TimelineOfPictures(const std::filesystem::path& source, const PictureFolder& pictures,
                                       const RigFile& rig_file);

}  // namespace gnomon
