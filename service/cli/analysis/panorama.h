#pragma once

#include <filesystem>

#include "service/engines/engine.h"
#include "service/engines/known.h"

namespace gnomon::analysis {

/// Where a point of an equirectangular picture looks; `u` and `v` run from 0 to 1, right and down. The middle
/// is east and north is a quarter of the way across, which Blender and three.js take without a turn.
SkyAngles PanoramaAngles(double u, double v);

/// Red, green and blue radiance of sky, sun and ground, `width` (a multiple of 4) by half as high. At any
/// size the sun's pixels give the sun's irradiance, and their centroid is its direction. It is turned as the
/// engine expects.
cv::Mat3f DrawPanorama(const Environment& in_world, int width, Engine engine = Engine::kThreeJs);

/// Radiance RGBE.
void WriteHdr(const std::filesystem::path& file, const cv::Mat3f& rgb);

/// OpenEXR with 32-bit floats, since the sun overflows 16.
void WriteExr(const std::filesystem::path& file, const cv::Mat3f& rgb);

}  // namespace gnomon::analysis
