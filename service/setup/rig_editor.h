#pragma once

#include <filesystem>
#include <opencv2/core/types.hpp>
#include <string>

namespace gnomon::setup {

/// Writes the page's changes into a rig file, and leaves its other keys as they are.
class RigEditor {
 public:
  /// The file need not exist. Throws if it does and is no rig, or if its folder is missing. If it lies
  /// `among_frames`, the mask is a hidden file, so that one which is no longer named does not become a frame.
  RigEditor(std::filesystem::path file, bool among_frames);

  /// Takes the JSON of page/geometry.js's Edits, for pictures of `size`, and returns a sentence for the user.
  /// Throws, and changes nothing, if the result would be no valid rig.
  std::string Save(const std::string& edits_text, cv::Size size);

 private:
  std::filesystem::path file_;
  bool among_frames_;
  std::string written_;  // The text of the last save, which needs no copy.
};

/// The path or, if that is taken, the first free one of NAME-2.EXTENSION, NAME-3.EXTENSION, ...
std::filesystem::path FreeName(const std::filesystem::path& wanted);

}  // namespace gnomon::setup
