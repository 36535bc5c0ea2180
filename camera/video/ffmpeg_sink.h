#pragma once

#include "camera/video/ffmpeg.h"

namespace gnomon {

inline constexpr std::string_view kCannotWrite = "cannot write it";

/// Where the packets of an output go.
class PacketSink {
 public:
  virtual ~PacketSink() = default;

  /// Takes the packet's data. Its stream and its times are those of the layout that the sink was opened with.
  virtual void Write(AVPacket& packet) = 0;
  virtual void Finish() = 0;
  virtual bool IsUnread() const { return false; }
};

/// Whether an address is that of a receiver on the network, rather than a file or a pipe.
inline bool IsReceiver(std::string_view address) {
  return !address.starts_with("file:") && !address.starts_with("pipe:");
}

/// Writes a container with the streams, tags and side data of `layout`. A `fragmented` one needs no index at
/// its end, and so plays if it is never finished. `interrupted` must outlive it.
std::unique_ptr<PacketSink> OpenMuxer(const std::string& address, const AVFormatContext& layout,
                                      bool fragmented, const Interruption* interrupted = nullptr);

/// Sends on a thread of its own, which connects again whenever the receiver is lost. Write never waits: what
/// cannot be sent is dropped, up to the next key frame of stream 0. `layout` must outlive it.
std::unique_ptr<PacketSink> OpenSender(const std::string& address, const AVFormatContext& layout,
                                       std::function<void(const std::string&)> warn);

/// Hands all that an encoder has for `frame` to the sink, as that stream. A null frame ends the encoder.
inline void EncodeInto(PacketSink& sink, int stream, AVCodecContext& codec, const AVFrame* frame,
                       std::int64_t duration) {
  CheckFfmpeg(avcodec_send_frame(&codec, frame), kCannotWrite);
  const FfmpegPointer<AVPacket> packet(av_packet_alloc());
  for (int result = 0;
       (result = avcodec_receive_packet(&codec, packet.get())) != AVERROR(EAGAIN) && result != AVERROR_EOF;) {
    CheckFfmpeg(result, kCannotWrite);
    packet->stream_index = stream;
    if (packet->duration == 0) packet->duration = duration;
    sink.Write(*packet);
  }
}

/// Whether a container can hold a codec. MPEG-TS does not say.
inline bool Holds(const AVOutputFormat& container, AVCodecID codec) {
  if (std::string_view(container.name) != "mpegts")
    return avformat_query_codec(&container, codec, FF_COMPLIANCE_NORMAL) == 1;
  return codec == AV_CODEC_ID_H264 || codec == AV_CODEC_ID_HEVC || codec == AV_CODEC_ID_AAC ||
         codec == AV_CODEC_ID_AC3 || codec == AV_CODEC_ID_MP2 || codec == AV_CODEC_ID_MP3;
}

/// Copies what says how a picture is to be shown: HDR levels and projection.
void CopyDisplayData(const AVStream& from, AVStream& to);

}  // namespace gnomon
