#pragma once

#include "camera/video/ffmpeg_sink.h"

namespace gnomon {

/// One sound track on its way to an output: copied if the container can hold it, and else encoded anew.
class SoundTrack {
 public:
  /// Adds its stream to `layout`.
  SoundTrack(const AVStream& from, AVFormatContext& layout, const VideoOptions& options);

  /// A packet of the original, with times from the start of the output. Null ends the track.
  void Write(AVPacket* packet, PacketSink& sink);

 private:
  void OpenEncoder(const AVStream& from, const AVOutputFormat& container);
  void EncodeWaitingSamples(int fewest, PacketSink& sink);

  int index_;
  FfmpegPointer<AVCodecContext> decoder_;  // Null if it is copied.
  FfmpegPointer<AVCodecContext> encoder_;
  FfmpegPointer<SwrContext> resampler_;
  std::optional<std::int64_t> next_sample_;
};

}  // namespace gnomon
