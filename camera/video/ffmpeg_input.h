#pragma once

#include "camera/video/ffmpeg.h"
#include "camera/video/tls_tunnel.h"

namespace gnomon {

/// An open file or stream. Every TLS server that it leads to is verified, or else refused.
class FfmpegInput {
 public:
  FfmpegInput(const std::string& address, StreamTrust trust, const Interruption& interrupted);

  /// Saying goodbye to a server that has stalled does not take long.
  ~FfmpegInput();

  AVFormatContext* operator->() const { return format_.get(); }
  AVFormatContext* get() const { return format_.get(); }

  /// As av_read_frame, but throws once it is `interrupted`.
  int Read(AVPacket& packet, const Interruption& interrupted);

 private:
  static int OpenPart(AVFormatContext* format, AVIOContext** part, const char* address, int flags,
                      AVDictionary** options);
  void AddTrust(AVDictionary** options) const;
  std::string ThroughTunnel(const std::string& address);
  void CheckOpened(int result) const;
  void CheckInterruption() const;

  const StreamTrust trust_;
  std::string certified_name_;
  Interruption interrupted_;
  decltype(AVFormatContext::io_open) open_part_ = nullptr;  // FFmpeg's own.
  const char* refusal_ = nullptr;                           // The likely cause, if opening fails.
  std::optional<TlsTunnel> tunnel_;
  FfmpegPointer<AVFormatContext> format_;
};

}  // namespace gnomon
