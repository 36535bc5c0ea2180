#include <opencv2/core.hpp>

#include "tests/render/drawing.h"

namespace gnomon::render {
namespace {

using Sun = Drawing;

/// A level sheet of 1 m², as a closed box or an open rectangle.
Model Roof(float height, bool closed) {
  if (closed) return Box({-0.5F, -0.5F, height - 0.01F}, {0.5F, 0.5F, height});
  Model model;
  AddRectangle({-0.5F, -0.5F, height}, {1, 0, 0}, {0, 1, 0}, Matte(0), model);
  return model;
}

TEST_F(Sun, ShadowHasTheColourOfRealShadows) {
  const SunAndSky light{.sun = {5, 4, 3}, .sky = {0.3F, 0.5F, 0.8F}};
  const Shot shot = OpenGround({-6, -3, 3}, {-6, 0, 0}, light);
  const cv::Mat3b picture = compositor.Draw(shot, StageOf(Roof(6, true)));
  EXPECT_THAT(KeptAt(picture, shot, {-6, 0, 0}),
              RgbNear(light.sky / light.OnLevelGround(std::sqrt(0.5F)), 0.006F));
  EXPECT_THAT(KeptAt(picture, shot, {-5, 0, 0}), GreyNear(1, 0.006F));
}

TEST_F(Sun, PenumbraIsAsWideAsTheSunForVolumesAndMaps) {
  constexpr float kHeight = 8;
  const float radius = kHeight * static_cast<float>(Radians(kSunAngularRadiusDeg));
  const Shot shot = OpenGround({0.5F, -0.2F, 0.6F}, {0.5F, 0, 0}, kHardSun, {90, 89.99});
  for (const bool closed : {true, false}) {
    const Stage stage = StageOf(Roof(kHeight, closed));
    ASSERT_EQ(stage.models[0].model->caster.closed(), closed);
    const cv::Mat3b picture = compositor.Draw(shot, stage);
    for (const float x : {-1.2F, -0.5F, 0.0F, 0.5F, 1.2F}) {
      const float cut = std::clamp(x, -1.0F, 1.0F);
      const float disc_in_view = 0.5F + (cut * std::sqrt(1 - cut * cut) + std::asin(cut)) / kPi;
      EXPECT_THAT(KeptAt(picture, shot, {0.5F + x * radius, 0, 0}), GreyNear(disc_in_view, 0.09F))
          << x << closed;
    }
  }
}

TEST_F(Sun, ShadowIsRightWithTheEyeInsideItsVolume) {
  const Shot shot = OpenGround({0.1F, 0, 1.5F}, {-1.4F, 0.1F, 0}, kHardSun);
  const cv::Mat3b picture = compositor.Draw(shot, StageOf(Roof(3, true), {.at = {1.6F, 0}}));
  EXPECT_THAT(KeptAt(picture, shot, {-1.4F, 0, 0}), GreyNear(0, 0.01F));
  EXPECT_THAT(KeptAt(picture, shot, {-1.4F, 0.7F, 0}), GreyNear(1, 0.01F));
  EXPECT_THAT(KeptAt(picture, shot, {-2.2F, 0, 0}), GreyNear(1, 0.01F));
}

TEST_F(Sun, LowSunCastsTheWholeLongShadow) {
  const float length = 1 / static_cast<float>(std::tan(Radians(5)));
  const Shot shot = OpenGround({-6, -12, 10}, {-6, 0, 0}, kHardSun, {90, 5});
  const cv::Mat3b picture = compositor.Draw(shot, StageOf(Box({0, -0.5F, 0}, {0.5F, 0.5F, 1})));
  for (const float share : {0.05F, 0.5F, 0.92F}) {
    EXPECT_THAT(KeptAt(picture, shot, {-share * length, 0, 0}), GreyNear(0, 0.02F)) << share;
  }
  EXPECT_THAT(KeptAt(picture, shot, {-length, 0, 0}), GreyNear(0.5, 0.15F));
  EXPECT_THAT(KeptAt(picture, shot, {-1.08F * length, 0, 0}), GreyNear(1, 0.02F));
}

TEST_F(Sun, NeitherVirtualNorRealShadowsAreDarkenedTwice) {
  Shot shot = OpenGround({-6, -3, 3}, {-6, 0, 0}, {.sun = Rgb::Constant(3), .sky = Rgb::Constant(1)});
  Stage stage = StageOf(Roof(6, true));
  const Rgb once = KeptAt(compositor.Draw(shot, stage), shot, {-6, 0, 0});
  stage.models.push_back({Prepare(Roof(8, true)), {.at = {2, 0}}});
  stage.models.push_back({Prepare(Roof(9, false)), {.at = {3, 0}}});
  EXPECT_THAT(KeptAt(compositor.Draw(shot, stage), shot, {-6, 0, 0}), RgbNear(once, 0.006F));
  shot.sunlit = cv::Mat1b(shot.view.size, 0);
  shot.picture = cv::Vec3b::all(60);
  EXPECT_THAT(ColourAt(compositor.Draw(shot, stage), shot, {-6, 0, 0}), GreyNear(60.0 / 255, 0.005F));
}

TEST_F(Sun, OneModelShadowsAnother) {
  Shot shot = OpenGround({-2, -4, 5}, {-2, 0, 1}, kHardSun);
  shot.picture = cv::Vec3b();
  shot.light.ground_radiance.setZero();
  const float lit = 0.5F * 3 * std::sqrt(0.5F) / kPi;
  for (const bool closed : {true, false}) {
    Stage stage = StageOf(Box({-3.5F, -1, 0}, {-1, 1, 1}, Matte(0.5F)));
    stage.models.push_back({Prepare(Roof(3, closed)), {}});
    const cv::Mat3b picture = compositor.Draw(shot, stage);
    EXPECT_THAT(ColourAt(picture, shot, {-2, 0, 1}), GreyNear(0, 0.01F));
    EXPECT_THAT(ColourAt(picture, shot, {-3, 0, 1}), GreyNear(lit, 0.01F));
  }
}

TEST_F(Sun, TurnAndScaleMoveTheShadow) {
  const Shot shot = OpenGround({0, -5, 3}, {0, 0, 0}, kHardSun, {0, 89.99});
  // An arm to the north, turned to the east and doubled.
  const Stage stage = StageOf(Box({-0.2F, 0.5F, 2}, {0.2F, 1, 2.1F}), {.turn_deg = 90, .scale = 2});
  const cv::Mat3b picture = compositor.Draw(shot, stage);
  EXPECT_THAT(KeptAt(picture, shot, {1.5F, 0, 0}), GreyNear(0, 0.01F));
  EXPECT_THAT(KeptAt(picture, shot, {0.7F, 0, 0}), GreyNear(1, 0.01F));
  EXPECT_THAT(KeptAt(picture, shot, {-1.5F, 0, 0}), GreyNear(1, 0.01F));
}

TEST_F(Sun, NoModelInViewKeepsEveryByte) {
  Shot shot = OpenGround({0, 0, 2}, {0, 5, 0}, {.sun = Rgb::Constant(3), .sky = Rgb::Constant(1)});
  cv::randu(shot.picture, 0, 256);
  Stage stage = StageOf(BuiltInPawn());
  for (const Response& response : {Response(), Response::Gamma(1), Response::Gamma(2.4F)}) {
    shot.camera.response = response;
    EXPECT_EQ(cv::norm(compositor.Draw(shot, {}), shot.picture, cv::NORM_INF), 0);
    for (const Eigen::Vector2f& at :
         {Eigen::Vector2f(0, -5), Eigen::Vector2f(-9, 3), Eigen::Vector2f(40, 30)}) {
      stage.models[0].placement.at = at;
      EXPECT_EQ(cv::norm(compositor.Draw(shot, stage), shot.picture, cv::NORM_INF), 0) << at;
    }
    // With the pawn in view, the bottom rows are still beyond its reach.
    stage.models[0].placement.at = {0, 9};
    const cv::Mat3b picture = compositor.Draw(shot, stage);
    EXPECT_GT(cv::norm(picture, shot.picture, cv::NORM_INF), 0);
    EXPECT_EQ(cv::norm(picture.rowRange(160, 240), shot.picture.rowRange(160, 240), cv::NORM_INF), 0);
  }
}

}  // namespace
}  // namespace gnomon::render
