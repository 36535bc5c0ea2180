#pragma once

#include <filesystem>

#include "base/fail.h"
#include "base/picture_file.h"

// A source may take minutes to run, so the name of the result is checked before it starts.

namespace gnomon::analysis {

inline void CheckOutputFolder(const std::filesystem::path& file) {
  const std::filesystem::path folder = file.parent_path();
  if (!folder.empty() && !std::filesystem::is_directory(folder)) {
    Fail("cannot write {}: there is no folder {}", file.string(), folder.string());
  }
}

inline void CheckPictureOutput(const std::filesystem::path& file) {
  if (!IsPictureName(file)) Fail("cannot write {}: a picture's name ends in .png or .jpg", file.string());
  CheckOutputFolder(file);
}

}  // namespace gnomon::analysis
