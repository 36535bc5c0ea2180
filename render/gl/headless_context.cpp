#include "render/gl/headless_context.h"

#include <epoxy/egl.h>

#include <array>

#include "base/fail.h"
#include "base/text.h"
#include "render/gl/device.h"

namespace gnomon::render {

HeadlessContext::HeadlessContext(const std::string& device) {
  std::array<EGLDeviceEXT, 16> devices{};
  EGLint count = 0;
  if (epoxy_has_egl() && epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_EXT_platform_device")) {
    eglQueryDevicesEXT(devices.size(), devices.data(), &count);
  }
  const bool is_number = !device.empty() && device.find_first_not_of("0123456789") == std::string::npos;
  std::string others;
  for (std::size_t i = 0; i < static_cast<std::size_t>(count); ++i) {
    if (!Open(devices[i])) continue;
    const std::string name = gl::RendererName();
    if (is_number ? device == std::to_string(i)
                  : Lowercased(name).find(Lowercased(device)) != std::string::npos)
      return;
    others += fmt::format("{}{}: {}", others.empty() ? "" : "; ", i, name);
    Close();
  }
  if (others.empty()) Fail("no EGL device gives OpenGL 4.5 (install libegl1 and libgl1-mesa-dri)");
  Fail("there is no OpenGL device {}, only {}", device, others);
}

HeadlessContext::~HeadlessContext() { Close(); }

bool HeadlessContext::Open(void* device) {
  constexpr std::array<EGLint, 7> kVersion = {EGL_CONTEXT_MAJOR_VERSION,
                                              4,
                                              EGL_CONTEXT_MINOR_VERSION,
                                              5,
                                              EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                              EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                              EGL_NONE};
  display_ = eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
  if (eglInitialize(display_, nullptr, nullptr) == EGL_FALSE) return false;
  eglBindAPI(EGL_OPENGL_API);
  context_ = eglCreateContext(display_, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, kVersion.data());
  if (context_ != EGL_NO_CONTEXT && eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_))
    return true;
  eglTerminate(display_);
  return false;
}

void HeadlessContext::Close() {
  eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  eglDestroyContext(display_, context_);
  eglTerminate(display_);
}

}  // namespace gnomon::render
