#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string_view>

#include "base/descriptor.h"

namespace gnomon {

struct AtomicWriteOptions {
  /// For its owner alone. Otherwise a file that is replaced passes on its permissions.
  bool is_private = false;
  /// Waits for the disk, so that a power cut soon after leaves the old file or the new one.
  bool sync = true;
  /// Where the bytes go first, on the same file system. Empty: beside the file.
  std::filesystem::path draft{};
  /// Is given the finished draft, and throws to keep the old file.
  std::function<void(const std::filesystem::path& draft)> check{};
  /// Where there is no old file to keep, the new one grows under its own name, and stays after a failure.
  bool grows_if_new = false;
};

/// Where writing to `path` would lead, even through a link to what is not there yet.
std::filesystem::path DestinationOf(std::filesystem::path path);

/// A file that takes its name only once it is whole. A link stays a link, and a pipe or device is written to
/// directly. Each call throws with the file's name and the cause.
class AtomicFile {
 public:
  explicit AtomicFile(std::filesystem::path file, AtomicWriteOptions options = {});
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  /// Without Commit, it leaves the old file and no draft.
  ~AtomicFile();

  /// For a library that writes the file itself.
  const std::filesystem::path& draft() const { return draft_; }

  void Append(std::string_view bytes);
  void Commit();

 private:
  void Require(bool done) const;

  std::filesystem::path file_;
  AtomicWriteOptions options_;
  std::filesystem::path target_;
  std::filesystem::path draft_;  // Empty while there is none.
  FileDescriptor output_;
};

/// Writes the pieces in order, as one AtomicFile.
void WriteFileAtomically(const std::filesystem::path& file, std::span<const std::string_view> pieces,
                         const AtomicWriteOptions& options = {});

inline void WriteFileAtomically(const std::filesystem::path& file, std::string_view bytes,
                                const AtomicWriteOptions& options = {}) {
  WriteFileAtomically(file, std::span(&bytes, 1), options);
}

}  // namespace gnomon
