#include "base/atomic_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <optional>

#include "base/fail.h"
#include "base/file.h"

namespace gnomon {

namespace {

// Renaming would take such a file away from under the program, and a second opening would write over it.
std::optional<int> StandardStreamInto(const struct stat& file) {
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat status {};
    if (fstat(stream, &status) == 0 && status.st_dev == file.st_dev && status.st_ino == file.st_ino)
      return stream;
  }
  return std::nullopt;
}

}  // namespace

std::filesystem::path DestinationOf(std::filesystem::path path) {
  constexpr int kMostLinks = 40;
  std::error_code error;
  path = std::filesystem::absolute(path);
  for (int link = 0; link < kMostLinks && std::filesystem::is_symlink(path, error); ++link) {
    path = path.parent_path() / std::filesystem::read_symlink(path, error);
  }
  const std::filesystem::path resolved = std::filesystem::weakly_canonical(path, error);
  if (error) return path;
  return resolved.has_filename() ? resolved : resolved.parent_path();
}

AtomicFile::AtomicFile(std::filesystem::path file, AtomicWriteOptions options)
    : file_(std::move(file)), options_(std::move(options)) {
  const mode_t mode = options_.is_private ? 0600 : 0666;
  struct stat old {};
  const bool exists = stat(file_.c_str(), &old) == 0;
  if (const std::optional<int> stream = exists ? StandardStreamInto(old) : std::nullopt) {
    output_ = FileDescriptor(fcntl(*stream, F_DUPFD_CLOEXEC, 0));
  } else if (exists ? !S_ISREG(old.st_mode) : options_.grows_if_new) {
    output_ = FileDescriptor(open(file_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, mode));
  } else {
    Require(!exists || access(file_.c_str(), W_OK) == 0);
    target_ = DestinationOf(file_);
    draft_ = options_.draft.empty() ? fmt::format("{}.{}.unfinished", target_.string(), getpid())
                                    : options_.draft.string();
    output_ =
        FileDescriptor(open(draft_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, mode));
    // Some file systems have no permissions to pass on.
    if (output_ && exists && !options_.is_private) fchmod(output_.get(), old.st_mode & ALLPERMS);
  }
  Require(static_cast<bool>(output_));
}

AtomicFile::~AtomicFile() {
  if (!draft_.empty()) unlink(draft_.c_str());
}

void AtomicFile::Append(std::string_view bytes) { Require(WriteAll(output_.get(), bytes)); }

void AtomicFile::Commit() {
  if (draft_.empty()) return;
  if (options_.check) options_.check(draft_);
  Require(!options_.sync || fsync(output_.get()) == 0);
  Require(rename(draft_.c_str(), target_.c_str()) == 0);
  draft_.clear();
}

void AtomicFile::Require(bool done) const {
  if (!done) Fail("cannot write {}: {}", file_.string(), ErrnoText());
}

void WriteFileAtomically(const std::filesystem::path& file, std::span<const std::string_view> pieces,
                         const AtomicWriteOptions& options) {
  AtomicFile output(file, options);
  for (const std::string_view piece : pieces) output.Append(piece);
  output.Commit();
}

}  // namespace gnomon
