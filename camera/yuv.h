#pragma once

#include <opencv2/core/mat.hpp>

#include "camera/raw_picture.h"

namespace gnomon {

/// The shares of red and blue in luma.
struct LumaShares {
  float red;
  float blue;
};
inline constexpr LumaShares kBt601Luma{0.299F, 0.114F};
inline constexpr LumaShares kBt709Luma{0.2126F, 0.0722F};
inline constexpr LumaShares kBt2020Luma{0.2627F, 0.0593F};

/// What each level of luma above black, and of chroma above grey, adds to a colour.
struct YuvWeights {
  explicit YuvWeights(YuvEncoding encoding);

  /// From levels of `bits` bits, to colours whose white is `white`.
  YuvWeights(LumaShares luma, bool full_range, int bits, float white);

  float black;
  float grey;
  float luma_gain;
  float blue_per_u;
  float red_per_v;
  float green_per_u;
  float green_per_v;
};

/// Planes of 8 or 16 bits. Chroma has half of luma's columns, and all or half of its rows, each rounded up.
struct YuvPlanes {
  cv::Mat luma;
  cv::Mat u;
  cv::Mat v;
};

// Each pixel takes the nearest chroma. FFmpeg's fast conversion is a level or two too dark, which matters in
// a shadow, and its exact one takes ten times as long as these.

/// From planes of 8 bits.
cv::Mat3b ColorOfPlanes(const YuvPlanes& planes, YuvEncoding encoding);

/// From planes of 16 bits and of an even width.
cv::Mat3w DeepColorOfPlanes(const YuvPlanes& planes, const YuvWeights& weights);

/// The colour of `width` columns of a YUYV picture.
cv::Mat3b ColorOfYuyv(const RawPicture& source, int first_column, int width);

}  // namespace gnomon
