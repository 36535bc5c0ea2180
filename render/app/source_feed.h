#pragma once

#include "camera/video/video_options.h"
#include "render/app/feed.h"
#include "service/pipeline/sources.h"

// The only part of the renderer that runs the estimator itself.

namespace gnomon::render {

/// The frames of a SOURCE, through a service in this process. With `solve_first`, a source that can be read
/// twice is first solved to its end, and the feed can then seek.
std::unique_ptr<Feed> OpenSourceFeed(const SourceName& name, bool solve_first);

/// For an output that keeps all it can of the source. Nothing unless that is a video file.
std::optional<OriginalVideo> OriginalOf(const SourceName& name);

}  // namespace gnomon::render
