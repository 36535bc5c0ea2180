#pragma once

#include <memory>
#include <string>

#include "camera/geometry.h"
#include "camera/live/connection.h"
#include "camera/source.h"

namespace gnomon {

struct LiveCamera {
  std::string name;   ///< For messages.
  Geometry geometry;  ///< Its rig has the rate at which frames are to be expected.
  std::unique_ptr<CameraConnection> connection;
  Reconnect reconnect;

  /// How long it took to open, where that is more than a moment.
  std::chrono::nanoseconds opening_time{};

  /// The most that it may take from opening to its first frame. Some USB cameras take seconds.
  std::chrono::nanoseconds longest_start = std::chrono::seconds(8);
};

/// Keeps a camera running for as long as the source lives: one thread receives frames and reconnects after
/// any loss, and another decodes and rectifies the newest, so that neither holds up the reader.
std::unique_ptr<FrameSource> MakeLiveSource(LiveCamera camera);

}  // namespace gnomon
