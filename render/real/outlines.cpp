#include "render/real/outlines.h"

#include <opencv2/imgproc.hpp>

#include "estimation/geometry/hole_filling.h"

namespace gnomon::render {
namespace {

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
