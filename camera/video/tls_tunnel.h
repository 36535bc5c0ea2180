#pragma once

#include <atomic>
#include <thread>

#include "base/descriptor.h"
#include "camera/video/ffmpeg.h"

namespace gnomon {

/// A TLS connection, offered as plain TCP to the first that connects to a loopback port. FFmpeg's RTSP client
/// passes no options to TLS, so it cannot be made to verify a server, but it can be sent through this.
class TlsTunnel {
 public:
  TlsTunnel() = default;
  ~TlsTunnel();

  /// `address` is "tls://HOST:PORT". Returns FFmpeg's error, if there is one.
  int Open(const std::string& address, FfmpegOptions& options, const Interruption& interrupted);

  int port() const { return port_; }

 private:
  bool IsOver() const;
  bool AwaitInput(const FileDescriptor& socket) const;
  void Relay();

  Interruption interrupted_;  // Only while opening.
  std::atomic<std::chrono::steady_clock::time_point> end_ = std::chrono::steady_clock::time_point::max();
  FfmpegPointer<AVIOContext> server_;
  FileDescriptor listener_;
  int port_ = 0;
  std::jthread relay_;
};

}  // namespace gnomon
