#include <cstdlib>

#include "tests/camera/fuzz/uvc_invariants.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  if (!gnomon::GNOMON_FUZZED_INVARIANTS({data, size})) std::abort();
  return 0;
}
