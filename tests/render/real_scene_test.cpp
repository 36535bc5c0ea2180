#include <opencv2/imgproc.hpp>

#include "tests/render/drawing.h"

namespace gnomon::render {
namespace {

using RealWorld = Drawing;

Eigen::AlignedBox3f RealBox(const Eigen::Vector3f& low, const Eigen::Vector3f& high) { return {low, high}; }

const cv::Vec3b kRealRed(20, 20, 120);

/// How many pixels of the middle rows show the wrong one of a real red thing and a black virtual wall.
int WronglyOccluded(Compositor& compositor, const Shot& shot, const cv::Mat1b& real_thing) {
  const cv::Rect middle(120, 90, 80, 40);
  cv::Mat1b red;
  cv::extractChannel(compositor.Draw(shot, StageOf(Box({-2, 6, 0}, {2, 6.1F, 3})))(middle), red, 2);
  EXPECT_GT(cv::countNonZero(real_thing(middle)), 500);
  return cv::countNonZero((red > kRealRed[2] / 2.0) != real_thing(middle));
}

TEST_F(RealWorld, ShadowClimbsARealWall) {
  const SunAndSky light{.sun = Rgb::Constant(3), .sky = Rgb::Constant(0.6F)};
  Shot shot = OpenGround({-2, 0, 2}, {0, 6, 1}, light, {180, 20});
  AddRealBoxes({RealBox({-3, 6, 0}, {3, 7, 3})}, shot);
  const cv::Mat3b picture = compositor.Draw(shot, StageOf(Box({-0.2F, 2.9F, 2.2F}, {0.2F, 3, 2.6F})));
  const float shadow_height = 2.4F - 3 * static_cast<float>(std::tan(Radians(20)));
  // The wall's ambient light is half sky and half ground.
  const float ambient = (0.6F + kPi * kGroundGrey / 255) / 2;
  const float sun = 3 * static_cast<float>(std::cos(Radians(20)));
  EXPECT_THAT(KeptAt(picture, shot, {0, 6, shadow_height}), GreyNear(ambient / (ambient + sun), 0.025F));
  EXPECT_THAT(KeptAt(picture, shot, {0, 6, shadow_height - 0.4F}), GreyNear(1, 0.015F));
  EXPECT_THAT(KeptAt(picture, shot, {0.4F, 6, shadow_height}), GreyNear(1, 0.015F));
}

TEST_F(RealWorld, RealWallLosesSkyLightToABall) {
  Shot shot = OpenGround({-3, 1, 2}, {0, 6, 1.5F}, kOvercast);
  AddRealBoxes({RealBox({-3, 6, 0}, {3, 7, 4})}, shot);
  const cv::Mat3b picture = compositor.Draw(shot, StageOf(Ball(0.5F, 1.5F, Matte(0)), {.at = {0, 4.5F}}));
  EXPECT_THAT(KeptAt(picture, shot, {0, 6, 1.5F}), GreyNear(1 - 0.25F / 2.25F, 0.025F));
}

TEST_F(RealWorld, RealPostHidesTheModelDespiteHolesNoiseAndFattening) {
  Shot shot = OpenGround({0, 0, 1.5F}, {0, 6, 1.2F}, kOvercast);
  const cv::Mat1b post = AddRealBoxes({RealBox({-0.2F, 4, 0}, {0.2F, 4.2F, 2.5F})}, shot);
  shot.picture.setTo(kRealRed, post);
  cv::dilate(shot.disparity, shot.disparity, cv::Mat1b::ones(1, 7));
  cv::RNG random(1);
  for (std::uint16_t& disparity : shot.disparity) {
    if (disparity > 0) disparity = cv::saturate_cast<std::uint16_t>(disparity + random.gaussian(12));
  }
  for (int hole = 0; hole < 150; ++hole) {
    cv::circle(shot.disparity, {random.uniform(0, 320), random.uniform(0, 240)}, 3, 0, cv::FILLED);
  }
  shot.still_disparity = shot.disparity;
  EXPECT_LE(WronglyOccluded(compositor, shot, post), 8);
}

TEST_F(RealWorld, WalkerHidesTheModelWithOrWithoutDepth) {
  Shot shot = OpenGround({0, 0, 1.5F}, {0, 6, 1.2F}, kOvercast);
  AddRealBoxes({}, shot);
  const cv::Mat still = shot.still_disparity;
  shot.movers = AddRealBoxes({RealBox({-0.2F, 4.5F, 0}, {0.2F, 4.7F, 1.9F})}, shot);
  shot.still_disparity = still;
  shot.picture.setTo(kRealRed, shot.movers);
  shot.disparity(cv::Rect(140, 100, 22, 12)) = 0;
  EXPECT_EQ(WronglyOccluded(compositor, shot, shot.movers), 0);
  shot.disparity.release();
  shot.still_disparity.release();
  EXPECT_EQ(WronglyOccluded(compositor, shot, shot.movers), 0);
}

TEST_F(RealWorld, WalkersWhoTouchInThePictureKeepTheirOwnDepths) {
  Shot shot = OpenGround({0, 0, 5}, {0, 8, 0.5F}, kOvercast);
  const Eigen::AlignedBox3f near = RealBox({-0.25F, 7, 0}, {0.25F, 7.1F, 1.7F});
  shot.movers = AddRealBoxes({near, RealBox({-0.1F, 10.6F, 0}, {0.4F, 10.7F, 1.7F})}, shot);
  shot.movers.row(shot.view.PixelOf({0, 7, 1.4F})->y) = 0;  // A collar that the mask has missed.
  shot.disparity.release();
  shot.still_disparity.release();
  const cv::Mat3b picture = compositor.Draw(shot, StageOf(Box({-2, 8.6F, 0}, {2, 8.7F, 4})));
  EXPECT_THAT(KeptAt(picture, shot, {0, 7, 1.55F}), GreyNear(1, 0.001F)) << "the near walker's head";
  EXPECT_THAT(KeptAt(picture, shot, {0.15F, 10.6F, 1.5F}), GreyNear(0, 0.001F)) << "the far one's";
}

TEST_F(RealWorld, WalkersShadowBeginsAtItsVisualHull) {
  Shot shot = OpenGround({0, 0, 4}, {0, 6, 0.5F}, kHardSun, {90, 30});
  shot.picture = cv::Vec3b();
  shot.light.ground_radiance.setZero();
  shot.movers = AddRealBoxes({RealBox({-0.2F, 5.5F, 0}, {0.2F, 5.9F, 1.8F})}, shot);
  shot.disparity.release();
  shot.still_disparity.release();
  shot.sunlit = cv::Mat1b(shot.view.size, 255);
  std::vector<cv::Point> shadow;
  for (const auto& [east, north] : {std::pair{0.2F, 5.5F}, {0.2F, 5.9F}, {-3.3F, 5.9F}, {-3.3F, 5.5F}})
    shadow.push_back(shot.view.PixelOf({east, north, 0}).value());
  cv::fillConvexPoly(shot.sunlit, shadow, 0);
  // A gateway over the walker: its roof is nearer to the sun, and its step further from it.
  Model gateway = Box({-1.6F, 5, 0}, {-0.8F, 6.5F, 0.3F}, Matte(1));
  AddBox({Eigen::Vector3f(0.9F, 5, 1.5F), Eigen::Vector3f(1.6F, 6.5F, 1.55F)}, Matte(1), gateway);
  const cv::Mat3b picture = compositor.Draw(shot, StageOf(gateway));
  EXPECT_THAT(ColourAt(picture, shot, {1.2F, 5.7F, 1.55F}), GreyNear(1.5F / kPi, 0.03F));
  EXPECT_THAT(ColourAt(picture, shot, {-1.5F, 5.7F, 0.3F}), GreyNear(0, 0.03F));
}

TEST_F(RealWorld, RealThingsShadowTheModel) {
  Shot shot = OpenGround({0, 0, 2.5F}, {0, 6, 0.5F}, kHardSun, {90, 30});
  shot.picture = cv::Vec3b();
  shot.light.ground_radiance.setZero();
  const Stage stage = StageOf(Box({-0.5F, 5, 0}, {0.5F, 7, 0.5F}, Matte(1)));
  const auto top_at = [&](float north) {
    return ColourAt(compositor.Draw(shot, stage), shot, {0, north, 0.5F});
  };
  const float lit = 1.5F / kPi;

  AddRealBoxes({RealBox({1, 5.2F, 0}, {1.5F, 5.8F, 2})}, shot);
  EXPECT_THAT(top_at(5.5F), GreyNear(0, 0.02F)) << "by its depth";
  EXPECT_THAT(top_at(6.6F), GreyNear(lit, 0.02F));

  AddRealBoxes({}, shot);
  shot.sunlit = cv::Mat1b(shot.view.size, 255);
  shot.sunlit.rowRange(0, shot.view.PixelOf({0, 6, 0})->y) = 0;
  EXPECT_THAT(top_at(6.6F), GreyNear(0, 0.02F)) << "by its shadow on the ground, though it is out of view";
  EXPECT_THAT(top_at(5.5F), GreyNear(lit, 0.02F));
}

TEST_F(RealWorld, ShadeThatBeginsBeyondTheModelLeavesItLit) {
  Shot shot = OpenGround({0, 0, 2.5F}, {0, 6, 0.5F}, kHardSun, {90, 30});
  shot.picture = cv::Vec3b();
  shot.light.ground_radiance.setZero();
  shot.sunlit = cv::Mat1b(shot.view.size, 255);
  shot.sunlit.colRange(0, shot.view.PixelOf({-1, 6, 0})->x) = 0;
  const cv::Mat3b picture =
      compositor.Draw(shot, StageOf(Box({-0.2F, 5.8F, 0}, {0.2F, 6.2F, 1.2F}, Matte(1))));
  EXPECT_THAT(ColourAt(picture, shot, {0, 6, 1.2F}), GreyNear(1.5F / kPi, 0.02F));
}

TEST_F(RealWorld, RealGroundTintsTheModelFromBelow) {
  Shot shot = OpenGround({0, -6, 1}, {0, 0, 1}, {.sun = Rgb::Zero(), .sky = Rgb::Constant(0.01F)});
  shot.picture = cv::Vec3b(0, 200, 0);
  shot.light.ground_radiance.setZero();
  const cv::Mat3b picture = compositor.Draw(shot, StageOf(Ball(0.3F, 1.2F, Matte(0.5F))));
  const Rgb underside =
      ColourAt(picture, shot, Eigen::Vector3f(0, 0, 1.2F) + 0.3F * DirectionInWorld({180, -50}));
  EXPECT_GT(underside[1], 0.15F);
  EXPECT_LT(underside[0], 0.01F);
}

TEST_F(RealWorld, ModelStandsOnASlope) {
  Shot shot = OpenGround({0, 0, 2}, {0, 5, 0.5F}, kOvercast);
  shot.ground_normal = Eigen::Vector3f(0, -0.1F, 1).normalized();
  const cv::Mat3b picture =
      compositor.Draw(shot, StageOf(Box({-0.5F, 0, 0}, {0.5F, 0.1F, 1}), {.at = {0, 5}}));
  EXPECT_THAT(KeptAt(picture, shot, {0, 5, 1.45F}), GreyNear(0, 0.001F));
  EXPECT_GT(KeptAt(picture, shot, {0, 5, 0.4F})[1], 0.5F);
}

}  // namespace
}  // namespace gnomon::render
