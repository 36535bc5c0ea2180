#pragma once

#include "camera/video/ffmpeg.h"

namespace gnomon {

/// Turns decoded frames into upright, progressive pictures.
class PictureConverter {
 public:
  RawPicture Convert(AVStream& stream, AVFrame& frame, const YuvOverride& stated);

 private:
  FfmpegPointer<SwsContext> scaler_;
};

}  // namespace gnomon
