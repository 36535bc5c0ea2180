#pragma once

#include "render/app/feed.h"
#include "render/panorama/panorama.h"

namespace gnomon::render {

struct PanoramaOptions {
  float height_m = kDefaultPanoramaHeightM;
  std::optional<float> exposure;  ///< Multiplies its values. Default: chosen from the first picture.
  bool is_shown = true;           ///< False where it only shapes the sky of a video.
};

/// Takes that have a panorama and no picture: one from a file, or one for each picture of a fisheye camera.
std::unique_ptr<Feed> OpenPanoramaFile(const std::filesystem::path& file, const PanoramaOptions& options);
std::unique_ptr<Feed> OpenSkyCamera(std::unique_ptr<Feed> pictures, const PanoramaOptions& options);

/// The takes of `video`, with the sky's light spread over the dome as the latest panorama of `sky` has it.
std::unique_ptr<Feed> UnderSky(std::unique_ptr<Feed> video, std::unique_ptr<Feed> sky);

}  // namespace gnomon::render
