#include "tests/service/support/scratch.h"

#include <cstdlib>
#include <thread>

#include "base/atomic_file.h"
#include "base/fail.h"
#include "base/file.h"

namespace gnomon {

bool Eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + kTestTimeout;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

Scratch::Scratch() {
  std::string name = std::filesystem::temp_directory_path() / "gnomon-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) Fail("cannot make {}: {}", name, ErrnoText());
  path_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string Scratch::Write(const std::string& name, const std::string& text) const {
  WriteFileAtomically(path_ / name, text, {.sync = false});
  return path_ / name;
}

std::string Scratch::Read(const std::string& name) const { return ReadFile(path_ / name, 256 * kMebibyte); }

}  // namespace gnomon
