#pragma once

#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <variant>

#include "camera/frame.h"
#include "camera/rig.h"

namespace gnomon {

/// A live source has no frame for now. It keeps trying: read again.
struct Outage {
  Moment noticed;
  std::string cause;  ///< A sentence for the user.
};

/// A recording has no more frames, or the reader asked to stop.
struct EndOfSource {};

using Reading = std::variant<Frame, Outage, EndOfSource>;

/// Timed, rectified frames from anywhere. Input that cannot work throws std::runtime_error with the cause.
class FrameSource {
 public:
  virtual ~FrameSource() = default;

  virtual const Rig& rig() const = 0;

  /// A live source waits for its newest frame, and reports an outage within about half a second.
  /// Any other gives every frame in order, as fast as it is asked: pacing is up to the caller.
  virtual Reading Read(const std::stop_token& stop) = 0;

  virtual bool IsLive() const { return false; }
  virtual std::optional<std::int64_t> FrameCount() const { return std::nullopt; }

  /// Frames that were captured but never read, because they were garbled or a newer one came.
  virtual std::int64_t DroppedFrames() const { return 0; }

  /// Holds a camera at about `factor` times the exposure that it had, and returns the milliseconds. Nothing
  /// if the source cannot do that. Without a factor, it gives the camera its own exposure back.
  virtual std::optional<double> OverrideExposure(std::optional<double> /*factor*/) { return std::nullopt; }

  /// Rises whenever Read() has changed rig(), which only a source that follows its rig file does.
  virtual int RigVersion() const { return 0; }
};

}  // namespace gnomon
