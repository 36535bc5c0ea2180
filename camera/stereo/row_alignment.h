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

  /// The median distance of the patches that the latest searches found, in pixels; nothing if they are few.
  std::optional<float> Misalignment() const;

 private:
  std::optional<float> RowOffsetAt(const Brightness& left, const Brightness& right, cv::Point corner);

  Grid grid_;
  cv::RNG random_{1};
  cv::Mat1b patch_;
  cv::Mat1b strip_;
  std::vector<std::optional<float>> offsets_;  ///< A ring of the latest searches.
  size_t searches_ = 0;
};

}  // namespace gnomon::stereo
