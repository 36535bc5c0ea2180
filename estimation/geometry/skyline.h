#pragma once

#include <opencv2/core/mat.hpp>
#include <optional>

namespace gnomon {

class Background;

/// Where the sky seems to reach furthest down the picture. The horizon lies below that, and seldom far.
struct SkylineDip {
  cv::Point2d pixel;
  bool is_blue = false;  ///< A white sky may also be snow or a wall.
};

/// Nothing unless much of the picture's top looks like sky. `ignore` is empty, or nonzero on pixels to skip.
std::optional<SkylineDip> FindSkylineDip(const Background& background, const cv::Mat1b& ignore);

}  // namespace gnomon
