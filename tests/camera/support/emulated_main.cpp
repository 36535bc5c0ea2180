#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

namespace {

void AppendToVariable(const char* name, const std::string& value) {
  const char* before = std::getenv(name);
  setenv(name, (before != nullptr ? std::string(before) + ':' + value : value).c_str(), 1);
}

}  // namespace

// umockdev's library must be loaded before all others, so the program starts itself again with it.
int main(int argc, char** argv) {
  constexpr const char* kStarted = "GNOMON_UNDER_UMOCKDEV";
  if (std::getenv(kStarted) == nullptr) {
    setenv(kStarted, "1", 1);
    AppendToVariable("LD_PRELOAD", "libumockdev-preload.so.0");
    AppendToVariable("ASAN_OPTIONS", "verify_asan_link_order=0");
    return execv("/proc/self/exe", argv);
  }
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
