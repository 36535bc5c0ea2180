#pragma once

#include "render/app/feed.h"
#include "render/app/scene.h"
#include "render/compositor.h"
#include "render/planes/dome.h"

namespace gnomon::render {

/// Where pictures go, other than to the window.
struct OutputOptions {
  std::filesystem::path folder;

  bool empty() const { return folder.empty(); }
};

/// All that the command line asks for, but the source.
struct Request {
  Scene scene;
  std::filesystem::path scene_file;
  int sky_lights = kDefaultDomeLights;
  std::filesystem::path cache_folder = DefaultCacheFolder();
  CompositeOptions composite;
  OutputOptions output;
  std::optional<std::int64_t> count;  ///< Stops after so many pictures.
};

/// Draws the feed's takes into the outputs or, if there are none, a window, until it ends or the user stops.
/// The feed is opened once the models are ready.
void Run(const Request& request, const std::function<std::unique_ptr<Feed>()>& open_feed);

}  // namespace gnomon::render
