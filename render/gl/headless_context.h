#pragma once

#include <string>

namespace gnomon::render {

/// An OpenGL 4.5 context without a window, current on this thread while it lives.
class HeadlessContext {
 public:
  /// `device` is an EGL device's number, from 0, or a part of its name in any case. Without one it takes the
  /// first that can give a context, which is Mesa's software renderer where there is no GPU.
  explicit HeadlessContext(const std::string& device = "");
  ~HeadlessContext();
  HeadlessContext(const HeadlessContext&) = delete;
  HeadlessContext& operator=(const HeadlessContext&) = delete;

 private:
  bool Open(void* device);
  void Close();

  void* display_ = nullptr;
  void* context_ = nullptr;
};

}  // namespace gnomon::render
