#include "camera/stereo/row_alignment.h"

#include <algorithm>
#include <array>

#include "camera/stereo/row_kernels.h"

namespace gnomon::stereo {
namespace {

constexpr int kPatchWidth = 16;
constexpr int kPatchHeight = 8;
constexpr int kRowsSearched = 10;  ///< Up and down.

constexpr int kPatchesInFirstFrame = 64;
constexpr int kPatchesPerFrame = 4;
constexpr size_t kSearchesKept = 256;  ///< Found or not, so that old findings expire.
constexpr size_t kFewestPatches = 12;

/// A patch counts as found if it fits this much better than two or more rows away.
constexpr float kDistinctness = 0.65F;

/// The change in brightness down the columns, about 128. It holds nothing of the exposure's offset.
void SlopesDown(const Brightness& brightness, cv::Point corner, cv::Mat1b& slopes) {
  for (int y = 0; y < slopes.rows; ++y) {
    const std::int16_t* above = brightness[corner.y + y - 1] + corner.x;
    std::transform(
        above, above + slopes.cols, brightness[corner.y + y + 1] + corner.x, slopes[y],
        [](int upper, int lower) {
          return static_cast<std::uint8_t>(std::clamp(128 + (lower - upper) / (kUnitsPerLevel / 2), 0, 255));
        });
  }
}

int PatchDifference(const std::uint8_t* patch, const std::uint8_t* strip, size_t strip_step) {
  int sum = 0;
  for (int y = 0; y < kPatchHeight; ++y, patch += kPatchWidth, strip += strip_step) {
#pragma GCC unroll 1  // Kept as a loop, it becomes one instruction.
    for (int x = 0; x < kPatchWidth; ++x) sum += std::abs(patch[x] - strip[x]);
  }
  return sum;
}

}  // namespace

RowAlignment::RowAlignment(const Grid& grid)
    : grid_(grid),
      patch_(kPatchHeight, kPatchWidth),
      strip_(kPatchHeight + 2 * kRowsSearched, kPatchWidth + grid.range),
      offsets_(kSearchesKept) {}

void RowAlignment::Observe(const Brightness& left, const Brightness& right) {
  const cv::Rect corners(grid_.range, kRowsSearched + 1, left.cols - strip_.cols,
                         left.rows - strip_.rows - 2);
  if (corners.empty()) return;
  const int patches = searches_ == 0 ? kPatchesInFirstFrame : kPatchesPerFrame;
  for (int patch = 0; patch < patches; ++patch) {
    const cv::Point corner{random_.uniform(corners.x, corners.br().x),
                           random_.uniform(corners.y, corners.br().y)};
    offsets_[searches_++ % kSearchesKept] = RowOffsetAt(left, right, corner);
  }
}

std::optional<float> RowAlignment::RowOffsetAt(const Brightness& left, const Brightness& right,
                                               cv::Point corner) {
  SlopesDown(left, corner, patch_);
  SlopesDown(right, corner - cv::Point(grid_.range, kRowsSearched), strip_);
  std::array<int, 2 * kRowsSearched + 1> by_row{};
  for (size_t row = 0; row < by_row.size(); ++row) {
    int least = std::numeric_limits<int>::max();
    for (int x = 0; x <= grid_.range; ++x)
      least = std::min(least, PatchDifference(patch_[0], strip_[static_cast<int>(row)] + x, strip_.step));
    by_row[row] = least;
  }

  const auto best = std::ranges::min_element(by_row);
  if (best == by_row.begin() || best == by_row.end() - 1) return std::nullopt;
  for (auto other = by_row.begin(); other != by_row.end(); ++other) {
    if (std::abs(other - best) >= 2 &&
        static_cast<float>(*best) >= kDistinctness * static_cast<float>(*other))
      return std::nullopt;
  }
  // The tip of a V through the best row and its neighbours.
  const float fraction = static_cast<float>(best[-1] - best[1]) /
                         static_cast<float>(2 * (std::max(best[-1], best[1]) - *best) + 1);
  return static_cast<float>(best - by_row.begin() - kRowsSearched) + fraction;
}

std::optional<float> RowAlignment::Misalignment() const {
  std::array<float, kSearchesKept> distances{};
  size_t found = 0;
  for (const std::optional<float>& offset : offsets_) {
    if (offset) distances[found++] = std::abs(*offset);
  }
  if (found < kFewestPatches) return std::nullopt;
  std::nth_element(distances.data(), distances.data() + found / 2, distances.data() + found);
  return distances[found / 2];
}

}  // namespace gnomon::stereo
