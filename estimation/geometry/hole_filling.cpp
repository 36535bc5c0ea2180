#include "estimation/geometry/hole_filling.h"

#include <algorithm>
#include <cmath>

namespace gnomon {
namespace {

/// Where in `first`..`end` the colours stop resembling the pixel before them and start on the one after.
int ColourBoundary(const cv::Vec3b* colours, int first, int end) {
  int boundary = first;
  int cost = 0;
  int least = 0;
  for (int column = first; column < end; ++column) {
    cost +=
        ColourDistance(colours[column], colours[first - 1]) - ColourDistance(colours[column], colours[end]);
    if (cost < least) {
      least = cost;
      boundary = column + 1;
    }
  }
  return boundary;
}

void FillRun(const cv::Vec3b* colours, int first, int end, int width, int widest, float* row) {
  constexpr float kSameSurfaceShare = 0.1F;  // By which the disparity at the two ends may differ.
  const bool bridged = end - first <= widest;
  const float left = first > 0 ? row[first - 1] : end < width ? row[end] : 0;
  const float right = end < width ? row[end] : left;
  if (!bridged) {
    std::fill(row + first, row + end, 0.0F);
  } else if (std::abs(left - right) <= kSameSurfaceShare * std::max(left, right)) {
    for (int column = first; column < end; ++column) {
      row[column] = std::lerp(left, right,
                              static_cast<float>(column - first + 1) / static_cast<float>(end - first + 1));
    }
  } else {
    const int boundary = ColourBoundary(colours, first, end);
    std::fill(row + first, row + boundary, left);
    std::fill(row + boundary, row + end, right);
  }
}

}  // namespace

void FillHoles(std::span<const cv::Vec3b> colours, int widest, std::span<float> row) {
  const auto column = [&](std::span<float>::iterator place) { return static_cast<int>(place - row.begin()); };
  for (auto first = std::ranges::find(row, kHole); first != row.end();
       first = std::find(first, row.end(), kHole)) {
    const auto end = std::find_if(first, row.end(), [](float value) { return value != kHole; });
    FillRun(colours.data(), column(first), column(end), column(row.end()), widest, row.data());
    first = end;
  }
}

}  // namespace gnomon
