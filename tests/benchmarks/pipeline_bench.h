#pragma once

#include <optional>
#include <vector>

#include "camera/source.h"

namespace gnomon::bench {

/// Every figure leaves these out, while the pipeline and its peers learn the scene.
inline constexpr size_t kWarmUpFrames = 15;

/// Frames that were decoded beforehand.
struct Clip {
  Rig rig;
  std::vector<Frame> frames;
};

/// Reads up to `most_frames`, and up to 2 GiB of them. Throws if that leaves nothing after the warm-up.
Clip Decode(FrameSource& source, size_t most_frames);

/// Milliseconds a frame; processor time of the whole process.
struct Timings {
  size_t frames = 0;
  double pipeline_ms = 0;
  double pipeline_p99_ms = 0;
  std::vector<std::pair<std::string, double>>
      stages_ms;  ///< Means over all frames, in the order of their first run.
  double mog2_ms = 0;
  std::optional<double> sgbm_ms;
  double read_ms = 0;      ///< To look at each byte of the input once.
  double pipeline_mb = 0;  ///< Of heap that the pipeline holds after the last frame.
};

/// Plays the clip `passes` times, each from a cold start, and takes the median time of each frame. That
/// removes the machine's hiccups, and keeps all of the work that a frame causes.
Timings Time(const Clip& clip, int passes);

struct MemoryReading {
  std::int64_t frames = 0;
  double heap_mb = 0;      ///< In use, beyond the clip's.
  double resident_mb = 0;  ///< Of the process, less the clip's pixels.
};

/// Plays the clip forwards and backwards through one pipeline, while its clocks run on. Reads the memory ten
/// times.
std::vector<MemoryReading> Endure(const Clip& clip, std::int64_t frames);

}  // namespace gnomon::bench
