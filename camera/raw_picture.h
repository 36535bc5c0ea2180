#pragma once

#include <opencv2/core/mat.hpp>

namespace gnomon {

/// How luma and chroma become red, green and blue.
struct YuvEncoding {
  bool full_range = false;  ///< Black to white is 0..255 rather than 16..235.
  bool bt709 = false;       ///< Rather than BT.601.
};

/// A picture as a camera or a decoder hands it over: not yet split into eyes, rectified or made colour.
struct RawPicture {
  cv::Mat pixels;  ///< CV_8UC3 for blue, green, red; CV_8UC2 for YUYV; CV_8UC1 for the bytes of a JPEG.
  YuvEncoding yuv = {};
};

}  // namespace gnomon
