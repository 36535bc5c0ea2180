#pragma once

#include <opencv2/core/types.hpp>

#include "estimation/numbers.h"

namespace gnomon {

/// Square cells over the picture, some 160 by 120 whatever its size, so that work on the scene costs the same
/// at any resolution.
class Grid {
 public:
  explicit Grid(cv::Size picture)
      : picture_(picture),
        step_(std::max(2, Nearest(std::sqrt(ToFloat(picture.area()) / (160 * 120))))),
        cells_((picture.width + step_ - 1) / step_, (picture.height + step_ - 1) / step_),
        reciprocal_((1 << kReciprocalBits) / step_ + 1) {}

  cv::Size picture() const { return picture_; }
  cv::Size cells() const { return cells_; }
  /// The side of a cell, in pixels.
  int step() const { return step_; }

  cv::Point CellOf(cv::Point pixel) const {
    return {(pixel.x * reciprocal_) >> kReciprocalBits, (pixel.y * reciprocal_) >> kReciprocalBits};
  }
  cv::Rect PixelsOf(cv::Rect cells) const {
    return cv::Rect(cells.tl() * step_, cells.size() * step_) & cv::Rect({}, picture_);
  }
  cv::Rect PixelsOf(cv::Point cell) const { return PixelsOf(cv::Rect(cell, cv::Size(1, 1))); }
  /// The few pixels in the middle of a cell that stand for its colour.
  cv::Rect PatchOf(cv::Point cell) const {
    const cv::Rect pixels = PixelsOf(cell);
    const cv::Size size(std::min(pixels.width, 4), std::min(pixels.height, 4));
    return {pixels.tl() + cv::Point(pixels.size() - size) / 2, size};
  }
  /// The pixel whose depth counts most in a cell.
  cv::Point MiddleOf(cv::Point cell) const {
    const cv::Rect pixels = PixelsOf(cell);
    return pixels.tl() + cv::Point(pixels.width / 2, pixels.height / 2);
  }
  cv::Point2f CentreOf(cv::Point cell) const {
    return cv::Point2f(cell * step_) + cv::Point2f(1, 1) * (ToFloat(step_ - 1) / 2);
  }

  bool HasCell(cv::Point cell) const { return cv::Rect({}, cells_).contains(cell); }
  size_t IndexOf(cv::Point cell) const {
    return static_cast<size_t>(std::ptrdiff_t{cell.y} * cells_.width + cell.x);
  }
  size_t CellCount() const { return static_cast<size_t>(cells_.area()); }

 private:
  /// Divides by multiplying: exact up to 8192 pixels a side.
  static constexpr int kReciprocalBits = 19;

  cv::Size picture_;
  int step_;
  cv::Size cells_;
  int reciprocal_;
};

/// Spreads a pass over the rows of a grid across frames.
class RowSweep {
 public:
  /// The next `share` of `rows`, from where the last call ended. It is shorter at the bottom.
  cv::Range Next(int rows, float share) {
    if (next_ >= rows || share >= 1) next_ = 0;
    const int first = next_;
    next_ = std::min(rows, first + std::max(1, Nearest(share * ToFloat(rows))));
    return {first, next_};
  }

 private:
  int next_ = 0;
};

}  // namespace gnomon
