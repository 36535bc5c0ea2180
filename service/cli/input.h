#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "camera/output_guard.h"
#include "service/client/endpoint.h"
#include "service/pipeline/sources.h"
#include "service/server/snapshot.h"

namespace gnomon {

/// Where a command gets its frames: a SOURCE if one is named, else a running daemon.
struct Input {
  SourceName name{.source = ""};
  Endpoint server{};
  std::optional<std::int64_t> frame{};  ///< For a snapshot of a SOURCE: the index of the frame.
};

/// A guard that protects all the files of the input.
OutputGuard GuardFor(const Input& input);

/// A daemon counts as a live source, which gives its frames in order and ends when the daemon stops.
std::unique_ptr<FrameSource> OpenInput(const Input& input);

/// A daemon's latest frame. A SOURCE is run up to `frame`; by default a recording to its end, and an endless
/// source until its light has been measured for some seconds.
Snapshot TakeSnapshot(const Input& input);

/// As TakeSnapshot(), but a daemon is asked for a frame only `with_camera`, and may refuse it. The snapshot
/// then holds only the estimate.
Snapshot TakeLight(const Input& input, bool with_camera);

}  // namespace gnomon
