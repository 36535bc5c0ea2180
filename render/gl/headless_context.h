#pragma once

namespace gnomon::render {

/// An OpenGL 4.5 context without a window, current on this thread while it lives. It is on the first EGL
/// device that can give one, which is Mesa's software renderer where there is no GPU.
class HeadlessContext {
 public:
  HeadlessContext();
  ~HeadlessContext();
  HeadlessContext(const HeadlessContext&) = delete;
  HeadlessContext& operator=(const HeadlessContext&) = delete;

 private:
  void* display_ = nullptr;
  void* context_ = nullptr;
};

}  // namespace gnomon::render
