#pragma once

#include <dlfcn.h>

extern "C" void __tsan_acquire(void* address);
extern "C" void __tsan_release(void* address);

/// A library's own version of the function that calls this. A member's `this` is its first argument.
template <class Signature>
[[gnu::noinline]] Signature* Wrapped() {
  Dl_info caller{};
  dladdr(__builtin_return_address(0), &caller);
  return reinterpret_cast<Signature*>(dlsym(RTLD_NEXT, caller.dli_sname));
}
