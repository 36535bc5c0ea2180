#include "render/real/outlines.h"

#include <opencv2/imgproc.hpp>

namespace gnomon::render {
namespace {

int ColourDistance(const cv::Vec3b& a, const cv::Vec3b& b) {
  return std::abs(a[0] - b[0]) + std::abs(a[1] - b[1]) + std::abs(a[2] - b[2]);
}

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

void FillRun(const cv::Vec3b* colours, int first, int end, int width, float* row) {
  constexpr int kLongestHolesARow = 12;      // A longer run is the sky, or beyond the camera's range.
  constexpr float kSameSurfaceShare = 0.1F;  // By which the nearness at the two ends may differ.
  const bool bridged = end - first <= width / kLongestHolesARow;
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

/// Snaps the edges that the rows cross. An edge only ever moves into the nearer surface.
void SnapAlongRows(const cv::Mat3b& picture, cv::Mat1f& things) {
  constexpr int kReachPx = 4;
  constexpr int kLeastContrast = 30;  // Summed over the channels; sensor noise stays below.
  for (int row = 1; row + 1 < things.rows; ++row) {
    float* nearness = things[row];
    const auto contrast_before = [&](int column) {
      int sum = 0;
      for (int near = row - 1; near <= row + 1; ++near) {
        sum += ColourDistance(picture(near, column - 1), picture(near, column));
      }
      return sum / 3;
    };
    for (int column = kReachPx + 1; column + kReachPx + 1 < things.cols; ++column) {
      if (!IsDepthEdge(nearness[column - 1], nearness[column])) continue;
      const int inwards = nearness[column] > nearness[column - 1] ? 1 : -1;
      int edge = column;
      int strongest =
          2 * std::max(contrast_before(column), contrast_before(column - inwards)) + kLeastContrast;
      for (int at = column + inwards; std::abs(at - column) <= kReachPx; at += inwards) {
        if (IsDepthEdge(nearness[at - 1], nearness[at])) break;
        if (contrast_before(at) > strongest) strongest = contrast_before(edge = at);
      }
      const float behind = std::min(nearness[column - 1], nearness[column]);
      std::fill(nearness + std::min(edge, column), nearness + std::max(edge, column), behind);
      column = std::max(edge, column);
    }
  }
}

}  // namespace

void FillHoles(const cv::Mat3b& picture, cv::Mat1f& things) {
  for (int y = 0; y < things.rows; ++y) {
    float* row = things[y];
    float* const stop = row + things.cols;
    for (float* first = std::find(row, stop, kHole); first != stop; first = std::find(first, stop, kHole)) {
      float* end = std::find_if(first, stop, [](float value) { return value != kHole; });
      FillRun(picture[y], static_cast<int>(first - row), static_cast<int>(end - row), things.cols, row);
      first = end;
    }
  }
}

void SnapOutlines(const cv::Mat3b& picture, const cv::Rect& area, cv::Mat1f& things) {
  if (area.empty()) return;
  cv::Mat1f part = things(area);
  SnapAlongRows(picture(area), part);
  cv::Mat1f turned;
  cv::Mat3b turned_picture;
  cv::transpose(part, turned);
  cv::transpose(picture(area), turned_picture);
  SnapAlongRows(turned_picture, turned);
  cv::medianBlur(turned, turned, 3);
  cv::transpose(turned, part);
}

void SpreadIntoZeros(cv::Mat1f& values) {
  if (values.total() == 1 || cv::countNonZero(values) == static_cast<int>(values.total())) return;
  cv::Mat1f sums((values.rows + 1) / 2, (values.cols + 1) / 2, 0.0F);
  cv::Mat1f counts = sums.clone();
  for (int row = 0; row < values.rows; ++row) {
    for (int column = 0; column < values.cols; ++column) {
      sums(row / 2, column / 2) += values(row, column);
      counts(row / 2, column / 2) += values(row, column) != 0 ? 1.0F : 0.0F;
    }
  }
  cv::divide(sums, cv::max(counts, 1), sums);
  SpreadIntoZeros(sums);
  for (int row = 0; row < values.rows; ++row) {
    for (int column = 0; column < values.cols; ++column) {
      if (values(row, column) == 0) values(row, column) = sums(row / 2, column / 2);
    }
  }
}

}  // namespace gnomon::render
