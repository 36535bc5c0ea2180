#pragma once

#include <filesystem>

#include "camera/response.h"
#include "render/shot.h"
#include "render/sphere_map.h"

namespace gnomon::render {

inline constexpr int kMaxPanoramaWidth = 16384;
inline constexpr float kDefaultPanoramaHeightM = 1.8F;

/// What a half float holds, with room for sums. An exposed panorama is cut off here.
inline constexpr float kBrightestRadiance = 3e4F;

/// A picture of all the light at one place, split into its sun and the rest.
struct Panorama {
  SphereMap picture;      ///< With the sun, to show behind the models.
  SphereMap reflections;  ///< Without it.
  SphereMap coarse;       ///< Without it, of `kSurroundingsSize`.
  Eigen::Vector3f sun_in_world = Eigen::Vector3f::UnitZ();
  SunAndSky irradiance;                      ///< The sun's is zero if the picture shows none.
  float height_m = kDefaultPanoramaHeightM;  ///< Of its camera, above the world's origin.
};

/// Finds the sun, and takes its light out of the sky.
Panorama SplitPanorama(const SphereMap& radiance);

/// The factor for a panorama's values that shows what is white and well lit at about full scale.
float AutomaticExposure(const Panorama& panorama);

/// The light of a shot that has only this panorama.
Daylight LightOf(const std::shared_ptr<const Panorama>& panorama);

/// Linear red, green and blue from a .hdr, .exr, .png or .jpg file. Throws with the cause.
cv::Mat3f ReadRadiance(const std::filesystem::path& file);

/// Whether `ReadRadiance` knows this file's extension.
bool IsRadianceFile(const std::filesystem::path& file);

/// Linear red, green and blue from blue, green and red bytes.
cv::Mat3f RadianceOf(const cv::Mat3b& picture, const Response& response);

/// A picture twice as wide as high is a sphere map already. Any other is an upward fisheye picture: an
/// equidistant 180° circle that touches the nearer two edges, with north at the top and east on the left. It
/// gets a plain grey ground.
SphereMap AsSphereMap(const cv::Mat3f& radiance);

}  // namespace gnomon::render
