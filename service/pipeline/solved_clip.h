#pragma once

#include <functional>
#include <memory>

#include "camera/source.h"
#include "estimation/estimator.h"
#include "service/pipeline/light_track.h"

namespace gnomon {

/// What a first reading of a whole clip has found. A second reading that starts from it knows from its first
/// frame on what the first knew only at its end.
struct SolvedClip {
  Rig rig;  ///< It states the lens, pose, sun and camera model that were solved.
  std::optional<GeometryUncertainty> geometry_uncertainty;  ///< Of those.
  std::optional<LearnedScene> scene;
  LightTrack light;
  std::int64_t frame_count = 0;
  std::vector<Warning> warnings;  ///< Of the last frame.
};

/// Reads the source to its end, or until `stop`. `on_frame` is told how many frames are done.
SolvedClip SolveClip(FrameSource& source, const std::stop_token& stop,
                     const std::function<void(std::int64_t)>& on_frame);

/// The source with the solved rig, from the frame of this index on.
std::unique_ptr<FrameSource> Reread(std::unique_ptr<FrameSource> source, const SolvedClip& solved,
                                    std::int64_t first_frame);

}  // namespace gnomon
