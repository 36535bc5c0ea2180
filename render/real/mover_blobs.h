#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

namespace gnomon::render {

/// A mover that covers this much of a pixel, of 255, is what the pixel shows.
inline constexpr int kMostlyCovered = 128;

/// One mover, or several that touch in the picture.
struct MoverBlob {
  cv::Rect box;
  cv::Mat1b matte;  ///< The share of each pixel of the box that it covers.
  /// For each pixel of the box, the picture's row at which its mover stands. Empty unless tracking knows
  /// better than the blob's own lowest points.
  cv::Mat1w foot_rows = {};
};

/// Parts of the matte that lie just above each other, as a head above a collar that was missed, are one blob.
std::vector<MoverBlob> FindBlobs(const cv::Mat1b& movers);

}  // namespace gnomon::render
