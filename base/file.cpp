#include "base/file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "base/descriptor.h"
#include "base/fail.h"
#include "base/text.h"

namespace gnomon {

std::string ErrnoText() { return std::generic_category().message(errno); }

std::string ReadFile(const std::filesystem::path& file, std::size_t max_bytes) {
  const FileDescriptor input(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!input || fstat(input.get(), &status) != 0) Fail("{}: {}", file.string(), ErrnoText());

  // A pipe has no size, so the limit is checked as the bytes come.
  constexpr std::size_t kChunk = 4096;
  std::string bytes;
  std::size_t filled = 0;
  for (auto known = static_cast<std::size_t>(status.st_size);; known = std::max(known, filled)) {
    if (known > max_bytes) Fail("{}: larger than the limit of {} MiB", file.string(), max_bytes / kMebibyte);
    bytes.resize(known + kChunk);
    const ssize_t count = read(input.get(), bytes.data() + filled, bytes.size() - filled);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) Fail("{}: {}", file.string(), ErrnoText());
    if (count > 0) filled += static_cast<std::size_t>(count);
  }
  bytes.resize(filled);
  return bytes;
}

std::string ReadTextFile(const std::filesystem::path& file, std::size_t max_bytes) {
  const std::string bytes = ReadFile(file, max_bytes);
  if (bytes.find('\0') != std::string::npos) Fail("{}: not UTF-8 text (saved as UTF-16?)", file.string());
  return PlainText(bytes);
}

void WriteFile(const std::filesystem::path& file, std::string_view bytes, WriteMode mode) {
  const int mode_flag = mode == WriteMode::kCreate ? O_EXCL : O_APPEND;
  const FileDescriptor output(open(file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | mode_flag, 0666));
  if (!output || !WriteAll(output.get(), bytes)) Fail("cannot write {}: {}", file.string(), ErrnoText());
}

void MakeFolder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) Fail("cannot make the folder {}: {}", folder.string(), error.message());
}

bool WriteAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

}  // namespace gnomon
