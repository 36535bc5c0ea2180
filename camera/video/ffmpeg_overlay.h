#pragma once

#include "camera/video/ffmpeg.h"

namespace gnomon {

/// One plane of a planar YUV frame, sharing its pixels.
cv::Mat PlaneOf(const AVFrame& frame, int plane);

/// Lays the layers of a picture of size `picture` over a writable, planar YUV frame, in its own matrix,
/// range, depth and curve. Samples that they do not change keep their values.
void ApplyLayers(const Layers& layers, cv::Size picture, const OriginalVideo& original, AVFrame& frame);

}  // namespace gnomon
