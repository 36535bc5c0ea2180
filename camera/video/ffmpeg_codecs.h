#pragma once

#include "camera/video/ffmpeg.h"

// Which container, codec and pixel format an output gets.

namespace gnomon {

const AVOutputFormat& ContainerFor(const std::string& address);

/// `original` is the codec of the video that the pictures come from.
const AVCodec& ChooseEncoder(const AVOutputFormat& container, const VideoOptions& options,
                             AVCodecID original);

/// The encoder's planar YUV format that loses least of `wanted` at this size.
AVPixelFormat ChoosePixelFormat(const AVCodec& encoder, AVPixelFormat wanted, cv::Size size, bool has_alpha);

/// Opens an encoder whose picture has been described. A `live` one has no delay, and a key frame each second.
void OpenAtQuality(AVCodecContext& codec, VideoQuality quality, bool live);

}  // namespace gnomon
