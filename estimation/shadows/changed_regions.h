#pragma once

#include <opencv2/core/types.hpp>
#include <span>
#include <vector>

namespace gnomon {

/// Rectangles, none of which overlap, around the square blocks that hold at least `fewest` of the changed
/// pixels, with one block of margin. They start at the corners of blocks.
std::vector<cv::Rect> ChangedRegions(std::span<const cv::Point> changed, cv::Size picture, int block_px,
                                     int fewest);

}  // namespace gnomon
