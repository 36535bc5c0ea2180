#pragma once

#include <memory>
#include <optional>

#include "camera/frame.h"
#include "camera/rig.h"

namespace gnomon {

/// Whether the two eyes still work as a pair.
struct StereoHealth {
  float valid_share = 0;  ///< Of the pixels that have a disparity, 0..1.
  /// How far the right picture's rows lie from the left's, in pixels. Absent while too little is recognised.
  std::optional<float> row_misalignment_px;
};

/// Finds the disparity of rectified pairs: semi-global matching of census signatures on a grid of pixels,
/// then a fit of the fractions. Each pair is matched afresh, at the same cost whatever moves, and in the same
/// buffers.
class StereoMatcher {
 public:
  explicit StereoMatcher(const Rig& rig);
  StereoMatcher(StereoMatcher&&) noexcept;
  StereoMatcher& operator=(StereoMatcher&&) noexcept;
  ~StereoMatcher();

  /// Both pictures have the rig's size. The result is never written to again while the caller holds it.
  DisparityMap Match(const cv::Mat3b& left, const cv::Mat3b& right);

  StereoHealth health() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace gnomon
