#include <dlfcn.h>

#include <filesystem>

#include "base/fail.h"
#include "camera/video/codec.h"

namespace gnomon {
namespace {

const VideoModule* FindVideoModule() {
  const std::filesystem::path prefix =
      std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  void* module = dlopen((prefix / GNOMON_VIDEO_MODULE).c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* entry = module != nullptr ? dlsym(module, "GnomonVideoModule") : nullptr;
  if (entry == nullptr) Fail("cannot load video support: {}", dlerror());
  return reinterpret_cast<const VideoModule* (*)()>(entry)();
}

}  // namespace

const VideoModule& LoadVideoModule() {
  static const VideoModule* const module = FindVideoModule();
  return *module;
}

}  // namespace gnomon
