#pragma once

#include "camera/stereo/grid.h"
#include "camera/stereo/path_kernel.h"

namespace gnomon::stereo {

/// Finds each node's disparity in whole pixels. It compares census signatures, which hold only which
/// neighbours are brighter, so that neither exposure nor a passing shadow changes them.
class SemiGlobalMatcher {
 public:
  explicit SemiGlobalMatcher(const Grid& grid);

  /// kUnmatched where the right eye cannot see the node. The result has a margin of two unmatched nodes, and
  /// lasts until the next call.
  const cv::Mat1s& Match(const Brightness& left, const Brightness& right);

 private:
  void Describe(const Brightness& brightness, int y, cv::Mat1b& planes) const;
  void PriceJumps(const Brightness& left, int y);
  void KeepUncontested(std::int16_t* disparities);

  Grid grid_;
  PathMatcher paths_;
  cv::Mat1b left_planes_;
  cv::Mat1b right_planes_;
  std::vector<std::uint8_t> jump_from_left_;
  std::vector<std::uint8_t> jump_from_above_;
  std::vector<std::uint8_t> winners_;
  std::vector<std::uint8_t> costs_;
  std::vector<std::uint16_t> claims_;  ///< Along the right picture: cost * 256 + disparity.
  cv::Mat1s disparities_;
  cv::Mat speckle_buffer_;
};

}  // namespace gnomon::stereo
