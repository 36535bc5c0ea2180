#pragma once

#include <opencv2/core.hpp>
#include <optional>
#include <vector>

#include "camera/stereo/grid.h"

namespace gnomon::stereo {

/// Watches how far the two eyes' rows lie apart. In each frame it looks for a few patches of the left picture
/// in the right one, across the rows as well as along them, so that it works where matching no longer does.
class RowAlignment {
 public:
  explicit RowAlignment(const Grid& grid);

  void Observe(const Brightness& left, const Brightness& right);

  /// The median distance over the latest patches that were found, in pixels; nothing while they are few.
  std::optional<float> Misalignment() const;

 private:
  std::optional<float> RowOffsetAt(const Brightness& left, const Brightness& right, cv::Point corner);

  Grid grid_;
  cv::RNG random_{1};
  cv::Mat1b patch_;
  cv::Mat1b strip_;
  std::vector<float> distances_;  ///< A ring.
  size_t found_ = 0;
  bool is_first_frame_ = true;
};

}  // namespace gnomon::stereo
