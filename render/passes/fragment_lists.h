#pragma once

#include "render/gl/device.h"

namespace gnomon::render {

/// A list of fragments for each sample, sorted as it fills; see fragment_lists.glsl.
class FragmentLists {
 public:
  /// Empties the lists, and makes room for so many fragments a sample on average, up to 7 Mi in all. Returns
  /// false if there are too many samples to have a list each.
  [[nodiscard]] bool Clear(const cv::Rect& samples, std::size_t fragments_a_sample);

  /// Sets the uniforms and buffers of fragment_lists.glsl.
  void Set(gl::Program& program) const;

  /// Waits for the fragments. If they did not all fit, the lists are of no use.
  bool Overflowed() const;

 private:
  cv::Rect samples_;
  int capacity_ = 0;
  gl::Buffer links_;
  gl::Buffer fragments_;
};

}  // namespace gnomon::render
