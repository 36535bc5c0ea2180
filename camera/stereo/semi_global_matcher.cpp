#include "camera/stereo/semi_global_matcher.h"

#include <algorithm>
#include <opencv2/calib3d.hpp>

#include "camera/stereo/eye_rows.h"
#include "camera/stereo/row_kernels.h"

namespace gnomon::stereo {
namespace {

/// The census takes the dark squares of a chessboard of 7 x 7: next neighbours say the same after the blur.
constexpr int kCensusRadius = 3;

// The cost of a jump in disparity, in census bits, falls with the contrast between two nodes: outlines show.
constexpr int kJumpWhereEven = 60;
constexpr int kJumpAtOutline = 16;
constexpr int kJumpDropPerLevel = 2;

/// An island of fewer nodes is taken for a false match.
constexpr int kSmallestSurfaceNodes = 50;

std::uint8_t JumpPenalty(std::int16_t brightness, std::int16_t other) {
  const auto contrast = static_cast<std::uint16_t>(std::max(brightness, other) - std::min(brightness, other));
  const auto penalty =
      static_cast<std::int16_t>(kJumpWhereEven - contrast / (kUnitsPerLevel / kJumpDropPerLevel));
  return static_cast<std::uint8_t>(std::max<std::int16_t>(penalty, kJumpAtOutline));
}

}  // namespace

SemiGlobalMatcher::SemiGlobalMatcher(const Grid& grid)
    : grid_(grid),
      paths_(grid.columns(), grid.stride, grid.range),
      left_planes_(kCensusPlanes, grid.picture.width),
      jump_from_left_(static_cast<size_t>(grid.columns()) + 1),
      jump_from_above_(jump_from_left_.size()),
      winners_(jump_from_left_.size()),
      costs_(jump_from_left_.size()),
      claims_(jump_from_left_.size()),
      disparities_(WithMargin({grid.columns(), grid.rows()}, {2, 2}, kUnmatched)) {
  // Left of the right picture lies noise, which favours no disparity.
  cv::Mat1b padded(kCensusPlanes, grid.range + grid.picture.width);
  cv::RNG(1).fill(padded, cv::RNG::UNIFORM, 0, 16);
  right_planes_ = padded.colRange(grid.range, padded.cols);
}

const cv::Mat1s& SemiGlobalMatcher::Match(const Brightness& left, const Brightness& right) {
  CensusRow census{.left = {},
                   .right = {},
                   .jump_from_left = jump_from_left_.data(),
                   .jump_from_above = jump_from_above_.data()};
  for (size_t plane = 0; plane < kCensusPlanes; ++plane) {
    census.left[plane] = left_planes_[static_cast<int>(plane)];
    census.right[plane] = right_planes_[static_cast<int>(plane)];
  }
  paths_.StartAtTop();
  for (int row = 0; row < grid_.rows(); ++row) {
    const int y = row * grid_.stride;
    Describe(left, y, left_planes_);
    Describe(right, y, right_planes_);
    PriceJumps(left, y);
    paths_.MatchNextRow(census, winners_.data(), costs_.data());
    KeepUncontested(disparities_[row]);
    TrimOutlines(grid_, left[y], right[y], disparities_[row]);
  }
  cv::filterSpeckles(disparities_, kUnmatched, kSmallestSurfaceNodes, 1, speckle_buffer_);
  return disparities_;
}

void SemiGlobalMatcher::Describe(const Brightness& brightness, int y, cv::Mat1b& planes) const {
  // A large picture seldom has more detail for each pixel, so its census is spread wider.
  const int spread = std::clamp(grid_.stride / 2, 1, kBrightnessMargin / kCensusRadius);
  std::array<std::ptrdiff_t, size_t{4} * kCensusPlanes> offsets{};
  auto next = offsets.begin();
  for (int dy = -kCensusRadius; dy <= kCensusRadius; ++dy) {
    for (int dx = -kCensusRadius; dx <= kCensusRadius; ++dx) {
      if ((dx + dy) % 2 == 0 && (dx != 0 || dy != 0))
        *next++ = spread * (dy * static_cast<std::ptrdiff_t>(brightness.step1()) + dx);
    }
  }
  const RowKernels kernels = BestRowKernels();
  for (int plane = 0; plane < kCensusPlanes; ++plane)
    kernels.compare_four(brightness[y], offsets.data() + 4 * plane, brightness.cols, planes[plane]);
}

void SemiGlobalMatcher::PriceJumps(const Brightness& left, int y) {
  const std::int16_t* here = left[y];
  const std::int16_t* above = left[std::max(y - grid_.stride, 0)];
  std::uint8_t* from_left = jump_from_left_.data();
  std::uint8_t* from_above = jump_from_above_.data();
  const int nodes = grid_.columns();
  WithStride(grid_, [=](auto stride) {
#pragma GCC ivdep
    for (int node = 0; node < nodes; ++node) {
      from_left[node] = JumpPenalty(here[node * stride], here[(node - 1) * stride]);
      from_above[node] = JumpPenalty(here[node * stride], above[node * stride]);
    }
  });
}

void SemiGlobalMatcher::KeepUncontested(std::int16_t* disparities) {
  // Where two surfaces claim one pixel of the right picture, the worse match is hidden there.
  std::ranges::fill(claims_, 0xFFFF);
  const int nodes = grid_.columns();
  const std::uint8_t* winners = winners_.data();
  const std::uint8_t* costs = costs_.data();
  std::uint16_t* claims = claims_.data();
  // The right picture's columns are taken `stride` at a time, as the left's are.
  WithStride(grid_, [=](auto stride) {
    for (int node = 0; node < nodes; ++node) {
      const std::ptrdiff_t in_right = node - winners[node] / stride;
      if (in_right >= 0)
        claims[in_right] =
            std::min(claims[in_right], static_cast<std::uint16_t>(costs[node] << 8 | winners[node]));
    }
    for (int node = 0; node < nodes; ++node) {
      const bool kept = node * stride >= winners[node] &&
                        std::abs((claims[node - winners[node] / stride] & 255) - winners[node]) <= stride;
      disparities[node] = kept ? std::int16_t{winners[node]} : kUnmatched;
    }
  });
}

}  // namespace gnomon::stereo
