#pragma once

#include <functional>
#include <mutex>

#include "camera/frame.h"
#include "camera/rig.h"

namespace gnomon {

/// Finds out which of a source's two pictures is the left eye's. In the wrong order all disparities are
/// negative, and little matches. Any thread may use it.
class EyeOrder {
 public:
  explicit EyeOrder(bool swapped) : swapped_(swapped) {}

  /// The pair in the right order. Until a pair has shown which that is, it now and then tries both.
  Frame Arrange(const Rig& rig, const std::function<Frame(bool swapped)>& rectify);

 private:
  std::mutex mutex_;
  bool swapped_;
  bool is_known_ = false;
  std::uint64_t pairs_ = 0;
};

}  // namespace gnomon
