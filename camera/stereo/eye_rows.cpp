#include "camera/stereo/eye_rows.h"

#include "camera/stereo/row_kernels.h"

namespace gnomon::stereo {
namespace {

/// Fattening reaches no further than the census does.
constexpr int kDeepestRimNodes = 2;
/// A pixel goes to the background unless that fits worse by more than noise and whole disparities explain.
constexpr int kRimToleranceLevels = 5;
/// Of an outline, in pixels of disparity. Smaller steps are those of a slanted surface.
constexpr int kLeastJumpPx = 2;
/// Beside a larger jump the right eye sees nothing of the rim.
constexpr int kLargestSeenJumpPx = 3;

/// Walks along the row in `direction`, +1 or -1, and peels where the disparity jumps up.
template <typename Peel>
void PeelRims(int nodes, int direction, std::int16_t* disparities, const Peel& peel) {
  constexpr int kNearerThanAll = 256;  // So that the first node is no jump.
  int background = kNearerThanAll;
  int last = kNearerThanAll;
  int peeled = 0;
  for (int node = direction > 0 ? 0 : nodes - 1, end = direction > 0 ? nodes : -1; node != end;
       node += direction) {
    const int disparity = disparities[node];
    if (disparity == kUnmatched) continue;
    if (disparity >= background + kLeastJumpPx && peeled < kDeepestRimNodes &&
        peel(node, disparity, background)) {
      ++peeled;
      continue;
    }
    // A jump is often spread over two nodes.
    background = disparity >= background + kLeastJumpPx ? disparity : std::min(disparity, last);
    last = disparity;
    peeled = 0;
  }
}

}  // namespace

float GainBetweenEyes(const Grid& grid, const std::int16_t* left, const std::int16_t* right,
                      const std::int16_t* disparities) {
  constexpr int kNodesPerSample = 4;
  int left_sum = 1;
  int right_sum = 1;
  for (int node = 0, nodes = grid.columns(); node < nodes; node += kNodesPerSample) {
    if (disparities[node] == kUnmatched) continue;
    left_sum += left[node * grid.stride];
    right_sum += right[node * grid.stride - disparities[node]];
  }
  return static_cast<float>(left_sum) / static_cast<float>(right_sum);
}

void TrimOutlines(const Grid& grid, const std::int16_t* left, const std::int16_t* right,
                  std::int16_t* disparities) {
  const float gain = GainBetweenEyes(grid, left, right, disparities);
  const auto misfit = [&](int in_left, int in_right) {
    return std::abs(static_cast<float>(left[in_left]) - gain * static_cast<float>(right[in_right]));
  };
  const auto tolerance = static_cast<float>(kRimToleranceLevels * kUnitsPerLevel);
  // On a thing's right, the rim's own pixel is background that both eyes see.
  PeelRims(grid.columns(), -1, disparities, [&](int node, int near, int far) {
    const int x = node * grid.stride;
    if (misfit(x, x - far) > misfit(x, x - near) + tolerance) return false;
    disparities[node] = static_cast<std::int16_t>(far);
    return true;
  });
  // On its left, that is so for the pixel that the rim was matched with.
  PeelRims(grid.columns(), 1, disparities, [&](int node, int near, int far) {
    const int x = node * grid.stride;
    if (misfit(x - near + far, x - near) > misfit(x, x - near) + tolerance) return false;
    disparities[node] = near - far > kLargestSeenJumpPx ? kUnmatched : static_cast<std::int16_t>(far);
    return true;
  });
}

}  // namespace gnomon::stereo
