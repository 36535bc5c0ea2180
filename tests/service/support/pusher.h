#pragma once

#include <memory>
#include <string>

#include "camera/frame.h"
#include "camera/rig.h"
#include "gnomon/v1/service.pb.h"
#include "service/client/connection.h"

namespace gnomon {

/// The text of a rig file, for a rig with place, depth and a whole pose.
std::string RigFileText(const Rig& rig);

v1::PushedFrame ToPushedFrame(const Frame& frame);

/// One PushFrames call. Destroying it cuts the call off, as a crash would.
class Pusher {
 public:
  explicit Pusher(const Connection& connection);
  ~Pusher();

  /// False once the daemon has ended the call.
  bool Push(const v1::PushedFrame& frame);

  /// Ends the call, and returns the daemon's complaint, if any.
  std::string Finish();

 private:
  struct Call;
  std::unique_ptr<Call> call_;
};

}  // namespace gnomon
