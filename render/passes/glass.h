#pragma once

#include "render/gl/device.h"

namespace gnomon::render {

/// The fragments of blended surfaces, as a list for each sample that is sorted as it fills; see glass.glsl.
class FragmentLists {
 public:
  /// Empties the lists, and makes room for 8 fragments a sample on average, up to 7 Mi. Returns false if
  /// there are too many samples to have a list each.
  [[nodiscard]] bool Clear(cv::Size samples);

  /// Sets the uniforms and buffers of glass.glsl.
  void Set(gl::Program& program) const;

  /// Waits for the fragments. If they did not all fit, the lists are of no use.
  bool Overflowed() const;

 private:
  cv::Size samples_;
  int capacity_ = 0;
  gl::Buffer links_;
  gl::Buffer fragments_;
};

}  // namespace gnomon::render
