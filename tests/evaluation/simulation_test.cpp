// The simulation is the truth of the evaluation, so it is checked against closed forms.

#include <gtest/gtest.h>

#include <opencv2/imgproc.hpp>

#include "camera/response.h"
#include "estimation/daylight/sky.h"
#include "simulation/random/random_scene.h"
#include "simulation/random/weather.h"

namespace gnomon::simulation {
namespace {

TEST(PerezSky, RaysAndRadianceBothGiveAnIrradianceOfOne) {
  Dice dice(3);
  const PerezSky sky(dice, DirectionInWorld({70, 35}));
  Eigen::Array2f by_rays = Eigen::Array2f::Zero();
  for (size_t pattern = 0; pattern < PerezSky::kPatterns; ++pattern) {
    for (const PerezSky::Ray& ray : sky.Rays(pattern))
      by_rays += Eigen::Array2f(ray.glow, ray.dome) / PerezSky::kPatterns;
    EXPECT_GT(sky.SunRay(pattern).dot(sky.sun()), std::cos(Radians(1)));
  }
  EXPECT_TRUE(by_rays.isOnes(1e-3F));
  constexpr int kDirections = 40'000;
  PerLight integral = PerLight::Zero();
  for (int i = 0; i < kDirections; ++i)
    integral += sky.Radiance(CosineWeightedDirection(i, kDirections)) * (kPi / kDirections);
  EXPECT_TRUE(integral.middleCols<2>(kGlowLight).isOnes(0.02F));
}

TEST(Renderer, OpenGroundShowsItsAlbedoAndAWalkerCastsAShadowAwayFromTheSun) {
  const LayoutOptions options{
      .size = {96, 72}, .focal_px = 90, .pose = {0, -90, 0, 8}, .sun = DirectionInWorld({90, 45})};
  std::optional<Layout> layout;
  for (Dice dice(0); !layout || !layout->structures().triangles.empty();) layout.emplace(dice, options);
  const Renderer renderer(*layout);
  const Rendering empty = renderer.Render({}, 0);
  Dice dice(1);
  float albedo = 0;
  for (cv::Point pixel; pixel.y < options.size.height; ++pixel.y) {
    for (pixel.x = 0; pixel.x < options.size.width; ++pixel.x)
      albedo += layout->ground().AlbedoAt(
          layout->camera().PointAt(pixel, layout->camera().GroundDisparity(pixel)).head<2>())[1];
  }
  albedo /= static_cast<float>(options.size.area());
  EXPECT_NEAR(kPi * cv::mean(empty.LitBy(RandomSunshine(dice, options.sun.z())))[1] / albedo, 1, 0.08);
  EXPECT_NEAR(kPi * cv::mean(empty.LitBy(RandomOvercast(dice)))[1] / albedo, 1, 0.08);

  const std::array walker = {Mover()};
  const cv::Rect shadow = cv::boundingRect(renderer.Render(walker, 0).moving_shadow > 0.5);
  const float tip_m = (47.5F - static_cast<float>(shadow.x)) * 8 / options.focal_px;
  EXPECT_NEAR(tip_m, 1.7F, 0.3F) << "a sun 45° high in the east";
}

TEST(SimulatedCamera, CleanOneIsSrgbAndGlareLiftsTheShadows) {
  cv::Mat3f light(32, 32, cv::Vec3f::all(0.5F));
  light.rowRange(0, 16) = cv::Vec3f::all(0.02F);
  Dice dice(0);
  const auto shadow_level = [&](const SimulatedCamera& camera) {
    return cv::mean(camera.Capture(light, dice).rowRange(0, 12))[1];
  };
  EXPECT_NEAR(shadow_level({}), 255 * Response().Encode(0.02F), 0.3);
  EXPECT_NEAR(shadow_level({.glare = 0.1F}), 255 * Response().Encode(0.9F * 0.02F + 0.1F * 0.26F), 0.3);
  EXPECT_LT(shadow_level({.contrast = 1.3F}), shadow_level({}) - 8);
}

TEST(RandomScene, IsTheSameForASeedAndDiffersBetweenSeeds) {
  const auto picture = [](std::uint64_t seed) {
    const RandomScene scene(seed, {80, 60});
    return scene.Film(scene.Render(1), 1, {.real_camera = true}).left;
  };
  EXPECT_EQ(cv::norm(picture(5), picture(5)), 0);
  EXPECT_GT(cv::norm(picture(5), picture(6)), 1000);
}

}  // namespace
}  // namespace gnomon::simulation
