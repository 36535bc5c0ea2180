#include "tests/render/drawing.h"
#include "tests/render/many_pass.h"

namespace gnomon::render {
namespace {

using SkyLight = Drawing;

TEST_F(SkyLight, BallHidesItsFormFactorFromTheGround) {
  const Shot shot = OpenGround({0, -5, 2}, {0, 0, 0}, kOvercast);
  const cv::Mat3b picture = compositor.Draw(
      shot, {.models = {{Prepare(Ball(0.5F, 0.8F, Matte(0)), {.sky_lights = 160}), {}}}, .spot = {}});
  for (const float x : {0.0F, 0.4F, 0.8F, 1.5F, 2.5F}) {
    const float hidden = 0.25F * 0.8F / std::pow(x * x + 0.64F, 1.5F);
    EXPECT_THAT(KeptAt(picture, shot, {x, 0, 0}), GreyNear(1 - hidden, 0.018F)) << x;
  }
}

TEST_F(SkyLight, GroundBesideALongWallKeepsHalf) {
  const Shot shot = OpenGround({0, -1, 1}, {0, 0, 0}, kOvercast);
  const cv::Mat3b picture = compositor.Draw(shot, StageOf(Box({-8, 0, 0}, {8, 0.2F, 4})));
  EXPECT_THAT(KeptAt(picture, shot, {0, -0.1F, 0}), GreyNear(0.51, 0.02F));
}

TEST_F(SkyLight, ShadowFadesOutBeforeThePlaneEnds) {
  const Shot shot = OpenGround({0, -1, 14}, {0, 0, 0}, kOvercast);
  const cv::Mat3b picture = compositor.Draw(shot, StageOf(Box({-0.5F, -0.5F, 0}, {0.5F, 0.5F, 1})));
  for (int column = 200; column + 1 < picture.cols; ++column) {
    EXPECT_LE(std::abs(picture(120, column + 1)[1] - picture(120, column)[1]), 1) << column;
  }
  EXPECT_EQ(picture(120, picture.cols - 1)[1], kGroundGrey);
}

TEST_F(SkyLight, PlanesAgreeWithManyPasses) {
  Shot shot = OpenGround({0, -2.5F, 2}, {0, 0, 0.2F}, kOvercast, {120, 30}, {160, 120});
  shot.light.sky_shape = {.aureole = Rgb::Constant(0.4F), .horizon = Rgb::Constant(0.3F)};
  Model pawn = BuiltInPawn();
  pawn.materials = {Matte(0)};
  EXPECT_LT(CompareWithManyPasses(shot, Prepare(pawn)).brightness_error, 0.03);
}

TEST_F(SkyLight, MatteBallShowsSunSkyAndGround) {
  const SunAndSky light{.sun = {2, 1.5F, 1}, .sky = {0.4F, 0.7F, 1.1F}};
  // So high up that its shadow takes nothing from the ground's light.
  const Eigen::Vector3f centre(0, 0, 6);
  const Shot shot = OpenGround({0, -2.5F, 6.3F}, centre, light, {140, 40});
  for (const int lights : {40, 160}) {
    const Stage stage{.models = {{Prepare(Ball(0.5F, 6, Matte(0.5F)), {.sky_lights = lights}), {}}},
                      .spot = {}};
    const cv::Mat3b picture = compositor.Draw(shot, stage);
    for (const SkyAngles& facing : {SkyAngles{180, 0}, {150, 45}, {225, 10}, {190, -45}}) {
      const Eigen::Vector3f normal = DirectionInWorld(facing);
      const Rgb irradiance = light.sun * std::max(normal.dot(shot.light.sun_in_world), 0.0F) +
                             light.sky * (1 + normal.z()) / 2 +
                             kPi * shot.light.ground_radiance * (1 - normal.z()) / 2;
      EXPECT_THAT(ColourAt(picture, shot, centre + 0.5F * normal), RgbNear(0.5F * irradiance / kPi, 0.009F));
    }
  }
}

TEST_F(SkyLight, DarkSkylineInViewDimsUprightSurfaces) {
  Shot shot = OpenGround({0, -4, 5.5F}, {0, 0, 5.5F}, kOvercast);
  const Stage stage = StageOf(Box({-0.5F, 0, 5}, {0.5F, 1, 6}, Matte(1)));
  EXPECT_THAT(KeptAt(compositor.Draw(shot, stage), shot, {0, 0, 5.5F}), GreyNear(1, 0.02F));
  shot.picture.rowRange(0, 120) = cv::Vec3b();
  EXPECT_THAT(KeptAt(compositor.Draw(shot, stage), shot, {0, 0, 5.5F}), GreyNear(0.84, 0.04F));
}

TEST_F(SkyLight, ModelShadowsItselfOnItsPlanes) {
  // A dark floor, so that it throws back next to nothing, beside a wall under a bright sky.
  Model model;
  AddBox({Eigen::Vector3f(-6, -4, 0), Eigen::Vector3f(6, 0, 0.1F)}, Matte(0.02F), model);
  AddBox({Eigen::Vector3f(-6, 0, 0), Eigen::Vector3f(6, 0.1F, 1.1F)}, Matte(0.02F), model);
  const Shot shot = OpenGround({0, -5, 3}, {0, -1, 0}, {.sun = Rgb::Zero(), .sky = Rgb::Constant(50 * kPi)});
  const Stage stage = StageOf(model);
  ASSERT_GE(stage.models[0].model->atlas.planes.size(), 4);
  const cv::Mat3b picture = compositor.Draw(shot, stage);
  for (const float distance : {0.4F, 1.0F, 2.0F}) {
    const float open = (1 + distance / std::hypot(distance, 1.0F)) / 2;
    EXPECT_THAT(ColourAt(picture, shot, {0, -distance, 0.1F}), GreyNear(open, 0.03F)) << distance;
  }
}

TEST_F(SkyLight, MirrorBallReflectsSkyGroundAndSun) {
  Material mirror = Matte(1);
  mirror.metallic = 1;
  mirror.roughness = 0.1F;
  const SunAndSky light{.sun = Rgb::Constant(3), .sky = kPi * Rgb(0.1F, 0.2F, 0.4F)};
  const Eigen::Vector3f centre(0, 0, 6);
  const Shot shot = OpenGround({0, -8, 6}, centre, light, {120, 30}, {640, 480});
  const cv::Mat3b picture = compositor.Draw(shot, StageOf(Ball(0.5F, 6, mirror)));
  const auto facing = [&](const Eigen::Vector3f& normal) {
    return ColourAt(picture, shot, centre + 0.5F * normal);
  };
  EXPECT_THAT(facing(DirectionInWorld({200, 35})), RgbNear(light.sky / kPi, 0.02F));
  EXPECT_THAT(facing(DirectionInWorld({200, -35})), GreyNear(kGroundGrey / 255, 0.02F));
  EXPECT_THAT(facing((shot.light.sun_in_world - Eigen::Vector3f::UnitY()).normalized()), GreyNear(1, 0.001F));
}

TEST_F(SkyLight, TexturesAreUprightAndSrgb) {
  Material poster = Matte(1);
  poster.colour_texture = cv::Mat4b(8, 8, cv::Vec4b(0, 0, 0, 255));
  poster.colour_texture(cv::Rect(0, 0, 4, 4)) = cv::Vec4b(188, 0, 255, 255);
  Model model;
  AddRectangle({-0.5F, 0, 5}, {1, 0, 0}, {0, 0, 1}, poster, model);
  const Shot shot = OpenGround({0, -2, 5.5F}, {0, 0, 5.5F}, kOvercast);
  const cv::Mat3b picture = compositor.Draw(shot, StageOf(model));
  EXPECT_THAT(KeptAt(picture, shot, {-0.25F, 0, 5.75F}), RgbNear(Rgb(0.503F, 0, 1), 0.02F));
  EXPECT_THAT(KeptAt(picture, shot, {-0.25F, 0, 5.25F}), GreyNear(0, 0.01F));
  EXPECT_THAT(KeptAt(picture, shot, {0.25F, 0, 5.75F}), GreyNear(0, 0.01F));
}

TEST_F(SkyLight, NormalMapTiltsTheSurfaceUpwardsWithGreen) {
  Material bumped = Matte(1);
  bumped.normal_texture = cv::Mat4b(2, 2, cv::Vec4b(128, 204, 230, 255));  // (0, 0.6, 0.8)
  Model model;
  AddRectangle({-0.5F, 0, 5}, {1, 0, 0}, {0, 0, 1}, bumped, model);
  Shot shot = OpenGround({0, -2, 5.5F}, {0, 0, 5.5F}, kHardSun, {180, 60});
  shot.picture = cv::Vec3b();
  shot.light.ground_radiance.setZero();
  const float cosine = shot.light.sun_in_world.dot(Eigen::Vector3f(0, -0.8F, 0.6F));
  EXPECT_THAT(ColourAt(compositor.Draw(shot, StageOf(model)), shot, {0, 0, 5.5F}),
              GreyNear(3 * cosine / kPi, 0.015F));
}

TEST_F(SkyLight, EdgesShowTheirCoverage) {
  const Shot shot = OpenGround({0, -2, 5.5F}, {0, 0, 5.5F}, kOvercast);
  const float half_a_pixel = 1 / shot.view.fx;
  const cv::Mat3b picture = compositor.Draw(shot, StageOf(Box({-0.5F, 0, 5}, {half_a_pixel, 0.1F, 6})));
  EXPECT_EQ(picture(60, 159)[1], 0);
  EXPECT_EQ(picture(60, 160)[1], kGroundGrey / 2);
  EXPECT_EQ(picture(60, 161)[1], kGroundGrey);
}

}  // namespace
}  // namespace gnomon::render
