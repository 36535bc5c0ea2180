#include "camera/stereo/refiner.h"

#include <algorithm>
#include <cstring>

#include "camera/stereo/eye_rows.h"

namespace gnomon::stereo {
namespace {

/// Slopes that are only noise have as much unshared energy as shared; this ratio is a correlation of 0.5.
constexpr float kLeastSharedOverUnshared = 3;
/// Shared energy, for each column of a node, below which a pooled window is blank.
constexpr float kBlankEnergy = 8 * kUnitsPerLevel * kUnitsPerLevel;

// A blank wall or road keeps its match for some way below texture. The sky, which has none above it, does
// not. Both are counted in rows of nodes.
constexpr int kTrustFromTexture = 4;
constexpr int kMostTrust = 24;

/// The linear step holds no further.
constexpr float kLargestCorrectionPx = 1;
/// Below this, a surface cannot be told from a cloud.
constexpr float kLeastDisparityPx = 1;

}  // namespace

Refiner::EvidenceMap::EvidenceMap(cv::Size size) {
  for (cv::Mat1f& part : parts) part = WithMargin(size, {2, 2}, 0.0F);
}

Refiner::Refiner(const Grid& grid)
    : grid_(grid),
      moved_right_(3, grid.columns() * grid.stride),
      of_pixels_({grid.columns() * grid.stride, 1}),
      of_nodes_({grid.columns(), 1}),
      pooled_along_({grid.columns(), grid.rows()}),
      fine_(static_cast<size_t>(grid.columns()) + 1),
      trust_(fine_.size()),
      sampled_(2, grid.columns() + 1),
      between_(fine_.size()) {}

float Refiner::Refine(const cv::Mat1s& whole, const Brightness& left, const Brightness& right,
                      DisparityMap& result) {
  kernels_ = BestRowKernels();
  const int stride = grid_.stride;
  for (int row = 0; row < whole.rows; ++row) {
    GatherEvidence(whole[row], left[row * stride], right[row * stride]);
    kernels_.pool(whole[row], of_nodes_.Row(0), 1, whole.cols, pooled_along_.Row(row));
  }
  int kept = 0;
  std::ranges::fill(trust_, 0);
  for (int row = 0; row < whole.rows; ++row) {
    kernels_.pool(whole[row], pooled_along_.Row(row), static_cast<std::ptrdiff_t>(whole.step1()), whole.cols,
                  of_nodes_.Row(0));
    kept += Decide(whole[row]);
    SpreadAlong(left[row * stride], result[row * stride]);
  }
  for (int y = 0; y < result.rows; ++y) {
    const int above = y - y % stride;
    const int below = above + stride < result.rows ? above + stride : above;
    if (y == above) continue;
    kernels_.between(result[above], result[below], left[above], left[below], left[y],
                     256 * (y - above) / stride, result.cols, result[y]);
  }
  return static_cast<float>(kept) / static_cast<float>(whole.total());
}

void Refiner::GatherEvidence(const std::int16_t* whole, const std::int16_t* left, const std::int16_t* right) {
  const int nodes = grid_.columns();
  // Each node speaks for the `stride` pixels about it.
  const int before = grid_.stride / 2;
  std::int16_t* moved = moved_right_[0];
  std::int16_t* earlier = moved_right_[1];
  std::int16_t* later = moved_right_[2];
  WithStride(grid_, [&](auto stride) {
    const size_t bytes = sizeof(std::int16_t) * static_cast<size_t>(stride);
    for (int node = 0; node < nodes; ++node) {
      const std::int16_t* source = right + node * stride - before - std::max<int>(whole[node], 0);
      std::memcpy(moved + node * stride, source, bytes);
      std::memcpy(earlier + node * stride, source - 1, bytes);
      std::memcpy(later + node * stride, source + 1, bytes);
    }
  });
  const Evidence pixels = of_pixels_.Row(0);
  kernels_.weigh(left - before, moved, earlier, later, GainBetweenEyes(grid_, left, right, whole),
                 moved_right_.cols, pixels);

  const Evidence sums = of_nodes_.Row(0);
  WithStride(grid_, [&](auto stride) {
    const auto sum_for = [stride](const float* values, int node) {
      float sum = values[node * stride];
      for (int pixel = 1; pixel < stride; ++pixel) sum += values[node * stride + pixel];
      return sum;
    };
#pragma GCC ivdep
    for (int node = 0; node < nodes; ++node) {
      const float shared = sum_for(pixels.shared, node);
      sums.shared[node] = shared;
      sums.unshared[node] = sum_for(pixels.unshared, node);
      sums.moment[node] = sum_for(pixels.moment, node) + shared * static_cast<float>(whole[node]);
    }
  });
}

int Refiner::Decide(const std::int16_t* whole) {
  const Evidence pooled = of_nodes_.Row(0);
  const float blank = kBlankEnergy * static_cast<float>(grid_.stride);
  const int nodes = grid_.columns();
  std::uint16_t* fine = fine_.data();
  std::int16_t* trust = trust_.data();
  int kept = 0;
  for (int node = 0; node < nodes; ++node) {
    const auto rough = static_cast<float>(whole[node]);
    const float fitted = (pooled.moment[node] + rough) / (pooled.shared[node] + 1);
    const float disparity = std::min(std::max(fitted, rough - kLargestCorrectionPx),
                                     std::min(rough + kLargestCorrectionPx, 255.0F));
    const bool textured = pooled.shared[node] > blank + kLeastSharedOverUnshared * pooled.unshared[node];
    const int trusted =
        textured ? std::min(trust[node] + kTrustFromTexture, kMostTrust) : std::max(trust[node] - 1, 0);
    trust[node] = static_cast<std::int16_t>(whole[node] > 0 ? trusted : std::max(trust[node] - 1, 0));
    const bool credible = (trusted > 0) & (whole[node] > 0) & (disparity >= kLeastDisparityPx);
    fine[node] = static_cast<std::uint16_t>(credible ? disparity * kDisparityUnitsPerPixel : 0);
    kept += static_cast<int>(credible);
  }
  fine[nodes] = fine[nodes - 1];
  return kept;
}

void Refiner::SpreadAlong(const std::int16_t* left, std::uint16_t* row) {
  const int nodes = grid_.columns();
  const std::uint16_t* fine = fine_.data();
  std::int16_t* at_nodes = sampled_[0];
  std::int16_t* beside_nodes = sampled_[1];
  std::uint16_t* between = between_.data();
  WithStride(grid_, [&](auto stride) {
    for (int node = 0; node <= nodes; ++node) at_nodes[node] = left[node * stride];
    for (int node = 0; node < nodes; ++node) row[node * stride] = fine[node];
    for (int offset = 1; offset < grid_.stride; ++offset) {
      const int count = (grid_.picture.width - offset + grid_.stride - 1) / grid_.stride;
      for (int node = 0; node < count; ++node) beside_nodes[node] = left[node * stride + offset];
      kernels_.between(fine, fine + 1, at_nodes, at_nodes + 1, beside_nodes, 256 * offset / grid_.stride,
                       count, between);
      for (int node = 0; node < count; ++node) row[node * stride + offset] = between[node];
    }
  });
}

}  // namespace gnomon::stereo
