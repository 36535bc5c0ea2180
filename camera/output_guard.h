#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace gnomon {

/// Keeps a command from destroying what it reads, or any recording, by whatever path or link. Each output is
/// shown to it before the work starts, and is then written through base/atomic_file.h. A refusal is a
/// std::runtime_error with the cause.
class OutputGuard {
 public:
  /// A file that the command reads, a folder of pictures, or a pattern for them. Any other name is ignored.
  void Protect(const std::filesystem::path& input);

  /// The same for a source, its rig file, and the files that this names.
  void ProtectSource(const std::string& source, const std::optional<std::filesystem::path>& rig_file);

  /// A file that may be replaced, in a folder that exists.
  void AdmitFile(const std::filesystem::path& file);

  /// The same, named as a PNG or JPEG.
  void AdmitPicture(const std::filesystem::path& file);

  /// A file for text under any name. It replaces only text.
  void AdmitText(const std::filesystem::path& file);

  /// A file that must not exist yet.
  void AdmitNewFile(const std::filesystem::path& file);

  /// A folder that is to get a picture for each frame, or a recording.
  void AdmitFolder(const std::filesystem::path& folder);

 private:
  void Claim(const std::filesystem::path& output);
  void RefuseIfProtected(const std::filesystem::path& file) const;

  std::set<std::pair<dev_t, ino_t>> input_files_;
  std::vector<std::filesystem::path> input_folders_;  // Any picture in one is a frame.
  std::set<std::filesystem::path> outputs_;
};

}  // namespace gnomon
