#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "camera/frame.h"
#include "camera/rig.h"

namespace gnomon {

/// The version of rig files and recordings that this release writes, and the newest that it reads.
inline constexpr int kRecordingFormat = 1;

/// A rig file as it is written. Some of it can be settled only once the pictures' size is known.
struct RigFile {
  std::filesystem::path path;  ///< Empty if there is no file.
  Rig rig;                     ///< Its size is empty unless the file states one.

  std::optional<UtcTime> start_time;  ///< Of the first frame, for a source without timestamps.

  /// What to call the file in an error.
  std::string Name() const { return path.empty() ? "the rig (--rig FILE)" : path.string(); }
};

/// Throws with the line and the cause of any bad value.
RigFile ReadRigFile(const std::filesystem::path& path);

}  // namespace gnomon
