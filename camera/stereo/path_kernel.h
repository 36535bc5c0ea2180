#pragma once

#include <array>
#include <cstdint>
#include <opencv2/core/mat.hpp>
#include <vector>

namespace gnomon::stereo {

/// A pixel is described by 24 comparisons with its neighbours, four to a byte.
inline constexpr int kCensusPlanes = 6;
/// The range of disparities is a multiple of this, and at most 256.
inline constexpr int kRangeStep = 32;

/// One row of the grid of left pixels that are matched.
struct CensusRow {
  std::array<const std::uint8_t*, kCensusPlanes> left;
  std::array<const std::uint8_t*, kCensusPlanes> right;  ///< Readable from `range` before the first column.
  /// For each node, the cost of a jump in disparity from the node on its left, and from the one above.
  /// The first has an entry past the last node.
  const std::uint8_t* jump_from_left;
  const std::uint8_t* jump_from_above;
};

/// Semi-global matching (Hirschmüller) along three paths: from the left, from the right and from above.
class PathMatcher {
 public:
  /// Node i of a row lies at column i * stride.
  PathMatcher(int nodes, int stride, int range);

  void StartAtTop();

  /// Gives each node of the next row its best whole disparity, and the cost of that.
  void MatchNextRow(const CensusRow& row, std::uint8_t* disparities, std::uint8_t* costs);

  /// From the third row on, a row for each node: the cost of each disparity, highest first, then a barrier.
  using Costs = cv::Mat1b;

  struct Buffers {
    int nodes;
    int stride;
    int range;
    int pitch;
    Costs matching;
    Costs from_left;
    Costs from_right;
    Costs from_above;
    Costs from_above_before;
    std::vector<std::uint8_t> least_above;
  };

 private:
  Buffers buffers_;
};

}  // namespace gnomon::stereo
