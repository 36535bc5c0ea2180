#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string_view>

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
};

/// Writes the pieces in order, and makes them `file` only once they are whole. A link stays a link. Throws,
/// with the file's name and the cause, and then leaves nothing behind.
void WriteFileAtomically(const std::filesystem::path& file, std::span<const std::string_view> pieces,
                         const AtomicWriteOptions& options = {});

inline void WriteFileAtomically(const std::filesystem::path& file, std::string_view bytes,
                                const AtomicWriteOptions& options = {}) {
  WriteFileAtomically(file, std::span(&bytes, 1), options);
}

}  // namespace gnomon
