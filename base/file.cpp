#include "base/file.h"

#include <fcntl.h>
#include <iconv.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <system_error>

#include "base/descriptor.h"
#include "base/fail.h"
#include "base/text.h"

namespace gnomon {

namespace {

std::string Utf8OfUtf16(std::string bytes, const std::filesystem::path& file) {
  const std::unique_ptr<void, decltype(&iconv_close)> converter(iconv_open("UTF-8", "UTF-16"), &iconv_close);
  std::string text(2 * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv(converter.get(), &from, &unread, &to, &room);
  if (unread > 0) Fail("{}: damaged UTF-16 text", file.string());
  text.resize(text.size() - room);
  return text;
}

}  // namespace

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
  std::string bytes = ReadFile(file, max_bytes);
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"))
    bytes = Utf8OfUtf16(std::move(bytes), file);
  if (bytes.find('\0') != std::string::npos)
    Fail("{}: not text in UTF-8, or in UTF-16 with a byte order mark", file.string());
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
