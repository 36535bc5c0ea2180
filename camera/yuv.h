#pragma once

#include <opencv2/core/mat.hpp>

#include "camera/raw_picture.h"

namespace gnomon {

/// What each level of luma above black, and of chroma above 128, adds to a colour.
struct YuvWeights {
  explicit YuvWeights(YuvEncoding encoding);

  float black;
  float luma_gain;
  float blue_per_u;
  float red_per_v;
  float green_per_u;
  float green_per_v;
};

/// Planes of 8 bits. Chroma has half of luma's columns, and all or half of its rows, each rounded up.
struct YuvPlanes {
  cv::Mat1b luma;
  cv::Mat1b u;
  cv::Mat1b v;
};

// Each pixel takes the nearest chroma. FFmpeg's fast conversion is a level or two too dark, which matters in
// a shadow, and its exact one takes ten times as long as these.

cv::Mat3b ColorOfPlanes(const YuvPlanes& planes, YuvEncoding encoding);

/// The colour of `width` columns of a YUYV picture.
cv::Mat3b ColorOfYuyv(const RawPicture& source, int first_column, int width);

}  // namespace gnomon
