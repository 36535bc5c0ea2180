#include "base/atomic_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/descriptor.h"
#include "base/fail.h"
#include "base/file.h"

namespace gnomon {

void WriteFileAtomically(const std::filesystem::path& file, std::span<const std::string_view> pieces,
                         const AtomicWriteOptions& options) {
  const auto require = [&](bool done) {
    if (!done) Fail("cannot write {}: {}", file.string(), ErrnoText());
  };
  const std::filesystem::path target = std::filesystem::weakly_canonical(file);
  const std::string draft = options.draft.empty() ? fmt::format("{}.{}.unfinished", target.string(), getpid())
                                                  : options.draft.string();
  const FileDescriptor output(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW,
                                   options.is_private ? 0600 : 0666));
  require(static_cast<bool>(output));
  try {
    for (const std::string_view piece : pieces) require(WriteAll(output.get(), piece));
    if (struct stat old{}; !options.is_private && stat(target.c_str(), &old) == 0)
      require(fchmod(output.get(), old.st_mode & ALLPERMS) == 0);
    if (options.check) options.check(draft);
    require(!options.sync || fsync(output.get()) == 0);
    require(rename(draft.c_str(), target.c_str()) == 0);
  } catch (...) {
    unlink(draft.c_str());
    throw;
  }
}

}  // namespace gnomon
