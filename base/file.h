#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace gnomon {

inline constexpr std::size_t kMebibyte = std::size_t{1} << 20;

/// The whole file. Throws, with its name and the cause, if it is unreadable or larger than `max_bytes`.
std::string ReadFile(const std::filesystem::path& file, std::size_t max_bytes);

/// As ReadFile, for text, which it makes PlainText.
std::string ReadTextFile(const std::filesystem::path& file, std::size_t max_bytes);

enum class WriteMode { kCreate, kAppend };

/// Throws, with the file's name and the cause, unless every byte was written. kCreate refuses a file that
/// exists. To replace one, see atomic_file.h.
void WriteFile(const std::filesystem::path& file, std::string_view bytes, WriteMode mode);

/// With its parents, unless it exists. Throws with the cause.
void MakeFolder(const std::filesystem::path& folder);

/// False, with `errno` set, unless every byte was written.
bool WriteAll(int descriptor, std::string_view bytes);

/// The system's sentence for `errno`.
std::string ErrnoText();

}  // namespace gnomon
