#include "render/real/surroundings.h"

#include "render/real/sight.h"

namespace gnomon::render {
namespace {

const cv::Size kSurroundingsSize(64, 32);

constexpr float kProbeStepM = 0.15F;
constexpr float kProbeGrowth = 1.15F;
constexpr float kProbeRangeM = 60;
constexpr float kProbeThicknessM = 0.4F;

}  // namespace

SphereMap SurroundingsAt(const Shot& shot, const RealScene& scene, const Eigen::Vector3f& point) {
  std::array<float, 256> linear{};
  for (std::size_t i = 0; i < linear.size(); ++i) linear[i] = Linear(static_cast<float>(i) / 255, shot.gamma);
  const auto radiance_at = [&](cv::Point pixel) {
    const cv::Vec3b& bgr = shot.picture(pixel);
    return Rgb(linear[bgr[2]], linear[bgr[1]], linear[bgr[0]]);
  };
  const Sight sight(shot, scene);
  const Sky sky(shot.light.irradiance.sky, shot.light.sky_shape, shot.light.sun_in_world);
  const auto thickness = [](cv::Point, float step) { return kProbeThicknessM + step; };

  SphereMap map(kSurroundingsSize);
  SphereGrid(map.size()).ForEach([&](cv::Point texel, const Eigen::Vector3f& direction, float) {
    const float to_ground = std::min(sight.DistanceToGround(point, direction), kProbeRangeM);
    std::optional<cv::Point> pixel =
        sight.FirstHit(point, direction, to_ground, kProbeStepM, kProbeGrowth, thickness);
    if (!pixel && direction.z() < 0) pixel = sight.GroundPixel(point + to_ground * direction);
    map(texel) = PixelOf(pixel               ? radiance_at(*pixel)
                         : direction.z() < 0 ? shot.light.ground_radiance
                                             : sky.Radiance(direction));
  });
  return map;
}

}  // namespace gnomon::render
