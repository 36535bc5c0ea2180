#include "render/real/surroundings.h"

#include "render/panorama/panorama.h"
#include "render/real/depth_ray_marcher.h"

namespace gnomon::render {
namespace {

constexpr float kProbeStepM = 0.15F;
constexpr float kProbeGrowth = 1.15F;
constexpr float kProbeRangeM = 60;
constexpr float kProbeThicknessM = 0.4F;

/// Far buildings, trees and haze are taken to fill the sky up to the first elevation, and none above the
/// second.
const auto kSkylineFull = static_cast<float>(std::sin(Radians(10)));
const auto kSkylineTop = static_cast<float>(std::sin(Radians(22)));

/// What is darker than the sky stands before it, and reaches this much higher than haze does.
constexpr float kDarkSkylineFactor = 1.7F;
/// How far the horizon in view is believed to stand for the rest of it.
constexpr float kSkylineTrust = 0.8F;

/// Reads the picture as linear light.
class Radiances {
 public:
  explicit Radiances(const Shot& shot)
      : shot_(shot), linear_(shot.camera.response.DecodingTable()), veil_(shot.camera.Veil(shot.picture)) {}

  Rgb At(cv::Point pixel) const {
    const cv::Vec3b& bgr = shot_.picture(pixel);
    return Rgb(linear_[bgr[2]] - veil_[2], linear_[bgr[1]] - veil_[1], linear_[bgr[0]] - veil_[0]).max(0) /
           shot_.camera.Falloff(pixel, shot_.view.size);
  }

 private:
  const Shot& shot_;
  std::array<float, 256> linear_{};
  cv::Vec3f veil_;
};

float SkylineShare(float up) {
  return std::clamp((kSkylineTop - up) / (kSkylineTop - kSkylineFull), 0.0F, 1.0F);
}

/// The brightness of the horizon in view over what the sky's shape predicts. Shadows on the ground say little
/// about the horizon, while upright surfaces get much of their light from it.
Rgb SkylineFactor(const Shot& shot, const RealScene& scene, const Sky& sky) {
  constexpr float kPriorSamples = 8;
  const Radiances radiances(shot);
  const int stride = std::max(shot.view.size.width / 64, 1);
  Rgb seen = Rgb::Zero();
  Rgb predicted = Rgb::Zero();
  float samples = 0;
  for (int row = 0; row < shot.view.size.height; row += stride) {
    for (int column = 0; column < shot.view.size.width; column += stride) {
      const Eigen::Vector3f ray = shot.view.Ray(static_cast<float>(column), static_cast<float>(row));
      if (ray.z() <= 0 || ray.dot(shot.ground_normal) <= 0 || scene.things(row, column) > 0) continue;
      const float share = SkylineShare(ray.normalized().z());
      if (share == 0) continue;
      seen += share * radiances.At({column, row});
      predicted += share * sky.Radiance(ray.normalized()).min(1);  // As the camera would clip it.
      samples += share;
    }
  }
  const Rgb ratio = (seen / (predicted + 1e-9F)).min(2);
  return 1 + kSkylineTrust * samples / (samples + kPriorSamples) * (ratio - 1);
}

SphereMap ModelledSky(const Shot& shot, const RealScene& scene) {
  const Sky sky(shot.light.irradiance.sky, shot.light.sky_shape, shot.light.sun_in_world);
  const Rgb skyline = SkylineFactor(shot, scene, sky);
  SphereMap map(kSurroundingsSize);
  SphereGrid(map.size()).ForEach([&](cv::Point texel, const Eigen::Vector3f& direction, float) {
    const float share = SkylineShare(direction.z() / (skyline[1] < 1 ? kDarkSkylineFactor : 1));
    map(texel) = PixelOf(sky.Radiance(direction) * (1 + share * (skyline - 1)));
  });
  return map;
}

/// The sky alone, with the estimated irradiance.
SphereMap SkyMap(const Shot& shot, const RealScene& scene) {
  SphereMap map = shot.light.panorama ? shot.light.panorama->coarse.clone() : ModelledSky(shot, scene);
  const cv::Vec3f scale = PixelOf(shot.light.irradiance.sky / (LevelIrradiance(map) + 1e-12F));
  for (cv::Vec3f& texel : map) texel = texel.mul(scale);
  return map;
}

}  // namespace

SphereMap SurroundingsAt(const Shot& shot, const RealScene& scene, const Eigen::Vector3f& point) {
  if (shot.picture.empty()) return shot.light.panorama->coarse;
  const Radiances radiances(shot);
  const DepthRayMarcher marcher(shot, scene);
  const auto thickness = [](cv::Point, float step) { return kProbeThicknessM + step; };
  SphereMap map = SkyMap(shot, scene);
  SphereGrid(map.size()).ForEach([&](cv::Point texel, const Eigen::Vector3f& direction, float) {
    const float to_ground = std::min(marcher.DistanceToGround(point, direction), kProbeRangeM);
    std::optional<cv::Point> pixel =
        marcher.FirstHit(point, direction, to_ground, kProbeStepM, kProbeGrowth, thickness);
    if (!pixel && direction.z() < 0) pixel = marcher.GroundPixel(point + to_ground * direction);
    if (pixel || direction.z() < 0)
      map(texel) = PixelOf(pixel ? radiances.At(*pixel) : shot.light.ground_radiance);
  });
  return map;
}

}  // namespace gnomon::render
