#include "render/panorama/panorama.h"

#include <opencv2/imgproc.hpp>

namespace gnomon::render {
namespace {

/// The sun, with the glare that a lens spreads around it, lies within this angle of its brightest pixel.
constexpr double kSunGlareDeg = 3.5;
constexpr double kLeastGlarePixels = 2.5;  // In a coarse picture.
constexpr double kRingInGlares = 1.5;      // The sky around the sun reaches this far.

/// A sun outshines the sky around it by this factor, and gives this share of the sky's irradiance. A bright
/// cloud fails the first test, and a lamp or a glint the second.
constexpr float kLeastSunContrast = 20;
constexpr float kLeastSunShare = 0.02F;

constexpr int kWidestShown = 8192;
constexpr int kWidestReflected = 1024;
constexpr float kFisheyeGroundAlbedo = 0.3F;

SphereMap Narrowed(const SphereMap& map, int width) {
  SphereMap narrow;
  cv::resize(map, narrow, {std::min(map.cols, width), std::min(map.cols, width) / 2}, 0, 0, cv::INTER_AREA);
  return narrow;
}

/// Moves the sun's light from `map` into `panorama`, if there is a sun.
void TakeOutSun(SphereMap& map, Panorama& panorama) {
  const SphereGrid grid(map.size());
  float peak = 0;
  Eigen::Vector3f brightest = Eigen::Vector3f::UnitZ();
  grid.ForEach([&](cv::Point pixel, const Eigen::Vector3f& direction, float) {
    if (direction.z() <= 0 || RgbOf(map(pixel)).sum() <= peak) return;
    peak = RgbOf(map(pixel)).sum();
    brightest = direction;
  });
  const double glare = std::max(Radians(kSunGlareDeg), kLeastGlarePixels * kPi / map.rows);
  const auto inner = static_cast<float>(std::cos(glare));
  const auto outer = static_cast<float>(std::cos(kRingInGlares * glare));
  Rgb around = Rgb::Zero();
  float ring_pixels = 0;
  std::vector<std::tuple<cv::Point, Eigen::Vector3f, float>> disc;
  grid.ForEach([&](cv::Point pixel, const Eigen::Vector3f& direction, float solid_angle) {
    if (direction.dot(brightest) > inner) {
      disc.emplace_back(pixel, direction, solid_angle);
    } else if (direction.dot(brightest) > outer) {
      around += RgbOf(map(pixel));
      ++ring_pixels;
    }
  });
  around /= std::max(ring_pixels, 1.0F);

  Rgb sun = Rgb::Zero();
  Eigen::Vector3f moment = Eigen::Vector3f::Zero();
  for (const auto& [pixel, direction, solid_angle] : disc) {
    const Rgb excess = (RgbOf(map(pixel)) - around).max(0) * solid_angle;
    sun += excess;
    moment += excess.sum() * direction;
  }
  if (peak <= kLeastSunContrast * around.sum() || moment.z() <= 0 ||
      sun.sum() < kLeastSunShare * LevelIrradiance(map).sum())
    return;
  for (const auto& [pixel, direction, solid_angle] : disc)
    map(pixel) = PixelOf(RgbOf(map(pixel)).min(around));
  panorama.sun_in_world = moment.normalized();
  panorama.irradiance.sun = sun;
}

}  // namespace

Panorama SplitPanorama(const SphereMap& radiance) {
  Panorama panorama;
  panorama.picture = Narrowed(radiance, kWidestShown);
  SphereMap sunless = radiance.clone();
  TakeOutSun(sunless, panorama);
  panorama.reflections = Narrowed(sunless, kWidestReflected);
  cv::resize(sunless, panorama.coarse, kSurroundingsSize, 0, 0, cv::INTER_AREA);
  panorama.irradiance.sky = LevelIrradiance(panorama.coarse);
  return panorama;
}

float AutomaticExposure(const Panorama& panorama) {
  // Under a low sun, what faces it is much brighter than the ground.
  constexpr float kLeastSunSine = 0.6F;
  const float lit =
      panorama.irradiance.OnLevelGround(std::max(panorama.sun_in_world.z(), kLeastSunSine)).mean();
  return lit > 0 ? kPi / lit : 1;
}

Daylight LightOf(const std::shared_ptr<const Panorama>& panorama) {
  return {.sun_in_world = panorama->sun_in_world,
          .irradiance = panorama->irradiance,
          .sky_shape = {},
          .panorama = panorama};
}

cv::Mat3f RadianceOf(const cv::Mat3b& picture, const Response& response) {
  cv::Mat1f table(1, 256);
  for (int i = 0; i < table.cols; ++i) table(i) = response.Decode(static_cast<float>(i) / 255);
  cv::Mat3f radiance;
  cv::LUT(picture, table, radiance);
  cv::cvtColor(radiance, radiance, cv::COLOR_BGR2RGB);
  return radiance;
}

SphereMap AsSphereMap(const cv::Mat3f& radiance) {
  if (std::abs(radiance.cols - 2 * radiance.rows) <= 2) return radiance;
  const int diameter = std::min(radiance.cols, radiance.rows);
  const int rows =
      2 * std::clamp(diameter * 3 / 4, 16, kMaxPanoramaWidth / 8);  // As fine as the circle's rim.
  const float radius = static_cast<float>(diameter - 1) / 2;
  const cv::Vec2f centre(static_cast<float>(radiance.cols - 1) / 2,
                         static_cast<float>(radiance.rows - 1) / 2);
  cv::Mat2f sources(rows, 2 * rows, centre);
  SphereGrid(sources.size()).ForEach([&](cv::Point pixel, const Eigen::Vector3f& direction, float) {
    if (direction.z() <= 0) return;
    const Eigen::Vector2f offset = direction.head<2>().normalized() * radius *
                                   (2 * static_cast<float>(pixel.y) + 1) / static_cast<float>(rows);
    sources(pixel) = centre - cv::Vec2f(offset.x(), offset.y());
  });
  SphereMap map;
  cv::remap(radiance, map, sources, cv::noArray(), cv::INTER_LINEAR, cv::BORDER_REPLICATE);
  map.rowRange(rows / 2, rows) = PixelOf(kFisheyeGroundAlbedo * LevelIrradiance(map) / kPi);
  return map;
}

}  // namespace gnomon::render
