#pragma once

#include <opencv2/core/mat.hpp>
#include <optional>

#include "camera/video/transfer.h"

namespace gnomon {

/// How luma and chroma become red, green and blue.
struct YuvEncoding {
  bool full_range = false;  ///< Black to white is 0..255 rather than 16..235.
  bool bt709 = false;       ///< Rather than BT.601.
};

/// What a rig says of the encoding, whatever the source claims.
struct YuvOverride {
  std::optional<bool> full_range;
  std::optional<bool> bt709;

  YuvEncoding Over(YuvEncoding claimed) const {
    return {full_range.value_or(claimed.full_range), bt709.value_or(claimed.bt709)};
  }
};

/// A picture as a camera or a decoder hands it over: not yet split into eyes, rectified or made colour.
struct RawPicture {
  /// CV_8UC3 or, from a video of more than 8 bits, CV_16UC3 for blue, green, red; CV_8UC2 for YUYV; CV_8UC1
  /// for the bytes of a JPEG.
  cv::Mat pixels;
  YuvEncoding yuv = {};
  double pixel_aspect = 1;                  ///< Width over height of a pixel, as it is displayed.
  Transfer transfer = Transfer::kUnstated;  ///< As a video's tags name it.
};

}  // namespace gnomon
