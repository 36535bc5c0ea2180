#pragma once

#include "camera/output_guard.h"
#include "camera/video/video_options.h"
#include "render/app/feed.h"
#include "render/app/orbit.h"
#include "render/app/staged_scene.h"
#include "render/compositor.h"
#include "render/planes/geodesic_dome.h"

namespace gnomon::render {

enum class LayerFormat { kPng, kPng16, kExr };

/// Where pictures go, other than to the window.
struct OutputOptions {
  std::filesystem::path folder;
  std::string video;  ///< A file, or a live target.
  VideoOptions video_options;
  std::filesystem::path alpha_video;
  std::filesystem::path layers;  ///< The folder for a keyer's fill/ and shadow/.
  LayerFormat layer_format = LayerFormat::kPng;
  std::string gl_device;  ///< See HeadlessContext.

  bool empty() const { return folder.empty() && video.empty() && alpha_video.empty() && layers.empty(); }
};

/// All that the command line asks for, but the source.
struct Request {
  Scene scene;
  std::filesystem::path scene_file;  ///< Read in place of `scene`, and saved to by the window.
  int sky_lights = kDefaultDomeLights;
  std::filesystem::path cache_folder = DefaultCacheFolder();
  CompositeOptions composite;
  CameraOptions camera;
  OutputOptions output;
  OutputGuard guard;                  ///< Knows the files of the feed.
  std::optional<std::int64_t> count;  ///< Stops after so many pictures.
};

/// Draws the feed's takes into the outputs or, if there are none, a window, until it ends or the user stops.
/// The feed is opened once the models and the outputs are ready. Throws if no picture has anything virtual in
/// it.
void Run(const Request& request, const std::function<std::unique_ptr<Feed>()>& open_feed);

}  // namespace gnomon::render
