#pragma once

#include <atomic>
#include <string>
#include <thread>
#include <vector>

#include "base/descriptor.h"

namespace gnomon {

/// A network camera on a free loopback port. It plays an H.264 stream in a loop at 25 frames/s to one client
/// at a time, whose URL has the user "admin" and the password "s3cret".
class RtspServer {
 public:
  enum class Behaviour { kServe, kStall, kHangUp };

  /// `h264` is a raw stream with one slice a frame.
  explicit RtspServer(const std::string& h264);

  std::string Url(const std::string& password = "s3cret") const;

  int port() const { return port_; }

  std::atomic<Behaviour> behaviour = Behaviour::kServe;

 private:
  void Serve(int client, const std::stop_token& stop) const;

  std::vector<std::string> units_;
  FileDescriptor listener_;
  int port_ = 0;
  std::jthread thread_;
};

}  // namespace gnomon
