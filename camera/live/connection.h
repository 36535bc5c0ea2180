#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>

#include "camera/raw_picture.h"

namespace gnomon {

using SteadyTime = std::chrono::steady_clock::time_point;

class CameraControls;

/// Where a connection puts what it receives.
class CaptureSink {
 public:
  virtual ~CaptureSink() = default;

  virtual void Deliver(RawPicture picture, SteadyTime captured) = 0;

  /// Counts frames that were lost or garbled on the way.
  virtual void Drop(std::int64_t frames) = 0;

  /// Anything that may wait for long must keep asking this, and return or throw once it is true.
  virtual bool ShouldGiveUp() const = 0;
};

/// A camera or stream, from when it is opened until it is lost.
class CameraConnection {
 public:
  virtual ~CameraConnection() = default;

  /// Waits a moment for data, and passes on any frames that it completes. Throws once the camera is lost.
  virtual void Poll(CaptureSink& sink) = 0;

  /// Null for a stream.
  virtual CameraControls* controls() { return nullptr; }
};

/// Opens the same camera again, or throws with the reason why it cannot.
using Reconnect = std::function<std::unique_ptr<CameraConnection>(const CaptureSink&)>;

}  // namespace gnomon
