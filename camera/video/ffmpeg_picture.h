#pragma once

#include "camera/video/ffmpeg.h"

namespace gnomon {

/// Quarter turns clockwise that a player would apply: phones store their videos lying down.
int QuarterTurns(const AVStream& stream);

AVColorSpace MatrixOf(const AVFrame& frame, std::optional<bool> stated_bt709);
Transfer TransferOf(AVColorTransferCharacteristic tag);

/// Turns decoded frames into upright, progressive pictures.
class PictureConverter {
 public:
  RawPicture Convert(AVStream& stream, AVFrame& frame, const YuvOverride& stated);

 private:
  cv::Mat ByScaler(const AVFrame& frame, int fields, AVColorSpace matrix, bool full_range);

  FfmpegPointer<SwsContext> scaler_;
};

}  // namespace gnomon
