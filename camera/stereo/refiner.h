#pragma once

#include <array>
#include <vector>

#include "camera/frame.h"
#include "camera/stereo/grid.h"
#include "camera/stereo/row_kernels.h"

namespace gnomon::stereo {

/// From whole disparities at the nodes to fine ones at every pixel. It drops matches for which the two
/// pictures share no texture, such as those in the sky.
class Refiner {
 public:
  explicit Refiner(const Grid& grid);

  /// `whole` has a margin of two nodes. Returns the share of the nodes that keep a disparity.
  float Refine(const cv::Mat1s& whole, const Brightness& left, const Brightness& right, DisparityMap& result);

 private:
  /// Laid out as the whole disparities are, so that one step leads to the next row of each.
  struct EvidenceMap {
    explicit EvidenceMap(cv::Size size);
    Evidence Row(int row) { return {parts[0][row], parts[1][row], parts[2][row]}; }

    std::array<cv::Mat1f, 3> parts;
  };

  void GatherEvidence(const std::int16_t* whole, const std::int16_t* left, const std::int16_t* right);
  int Decide(const std::int16_t* whole);
  void SpreadAlong(const std::int16_t* left, std::uint16_t* row);

  Grid grid_;
  RowKernels kernels_{};
  cv::Mat1s moved_right_;  ///< The right row at each pixel's match, one pixel before it, and one after.
  EvidenceMap of_pixels_;
  EvidenceMap of_nodes_;
  EvidenceMap pooled_along_;
  std::vector<std::uint16_t> fine_;
  std::vector<std::int16_t>
      trust_;          ///< For each column of nodes, how many more blank rows may keep their match.
  cv::Mat1s sampled_;  ///< The left row at the nodes, and at one offset from them.
  std::vector<std::uint16_t> between_;
};

}  // namespace gnomon::stereo
