// What the camera and the video do to the models.

#include "render/real/look.h"

#include <opencv2/imgproc.hpp>

#include "tests/render/drawing.h"

namespace gnomon::render {
namespace {

using VideoLook = Drawing;

const SunAndSky kClearDay{.sun = Rgb::Constant(3), .sky = Rgb::Constant(0.4F)};
const float kClearDayShadow = 0.4F / (0.4F + 3 * std::sqrt(0.5F));
const Eigen::Vector3f kUnderTheSlab(-3, 0, 0);

/// A small slab high up, which hides the sun from a patch of the ground, and next to none of its sky.
Stage HighSlab() { return StageOf(Box({-0.2F, -0.2F, 2.99F}, {0.2F, 0.2F, 3.01F})); }

TEST_F(VideoLook, ShadowAndModelGoThroughTheCurveTheGlareAndTheVignette) {
  Shot shot = OpenGround({-1.5F, -5, 3}, {-1, 0, 0}, kClearDay);
  std::vector<float> table(256);
  for (std::size_t i = 20; i < table.size(); ++i) table[i] = std::pow(static_cast<float>(i - 20) / 235, 1.7F);
  shot.camera = {.response = Response::Table(table), .glare = 0.05F, .vignetting = 0.4F};
  const float light = shot.camera.response.Decode(kGroundGrey / 255);
  const float veil = 0.05F * light;
  Stage stage = HighSlab();
  Material glow = Matte(0);
  glow.emission.setConstant(0.3F);
  stage.models.push_back({Prepare(Box({1, 0, 0}, {1.3F, 0.1F, 0.3F}, glow)), {}});
  const cv::Mat3b picture = compositor.Draw(shot, stage);

  EXPECT_THAT(ColourAt(picture, shot, kUnderTheSlab),
              GreyNear(shot.camera.response.Encode(veil + (light - veil) * kClearDayShadow), 1.2F / 255));
  const float falloff = shot.camera.Falloff(shot.view.PixelOf({1.15F, 0, 0.15F}).value(), shot.view.size);
  EXPECT_LT(falloff, 0.93F);
  EXPECT_THAT(ColourAt(picture, shot, {1.15F, 0, 0.15F}),
              GreyNear(shot.camera.response.Encode(veil + falloff * 0.3F), 1.2F / 255));
}

TEST_F(VideoLook, DensityAndBrightnessAreSetByHand) {
  const Shot shot = OpenGround({-1.5F, -5, 3}, {-1, 0, 1}, kClearDay);
  Stage stage = HighSlab();
  stage.models.push_back({Prepare(Box({1, 0, 0}, {1.3F, 0.3F, 0.3F}, Matte(0.3F))), {}});
  const Rgb usual = ColourAt(compositor.Draw(shot, stage), shot, {1.15F, 0.15F, 0.3F});
  stage.shadow_density = 0.5F;
  stage.models[1].brightness = 2;
  const cv::Mat3b picture = compositor.Draw(shot, stage);
  EXPECT_THAT(KeptAt(picture, shot, kUnderTheSlab), GreyNear(std::sqrt(kClearDayShadow), 0.01F));
  EXPECT_THAT(ColourAt(picture, shot, {1.15F, 0.15F, 0.3F}), RgbNear(2 * usual, 0.01F));
}

TEST_F(VideoLook, ShadowOnClippedGroundIsAsDarkAsTheRealOnes) {
  Shot shot = OpenGround({-1.5F, -5, 3}, {-1, 0, 0}, kClearDay);
  shot.picture = cv::Vec3b::all(255);
  shot.sunlit = cv::Mat1b(shot.view.size, 255);
  const cv::Rect real_shadow(220, 150, 60, 40);
  shot.picture(real_shadow) = cv::Vec3b::all(90);
  shot.sunlit(real_shadow) = 0;
  shot.frame = 0;
  EXPECT_THAT(ColourAt(compositor.Draw(shot, HighSlab()), shot, kUnderTheSlab),
              GreyNear(90.0 / 255, 2.0F / 255));
}

TEST_F(VideoLook, BlackModelIsNoDarkerThanTheVideosBlack) {
  Shot shot = OpenGround({0, -4, 2}, {0, 0, 0}, kOvercast);
  shot.picture(cv::Rect(0, 0, 40, 40)) = cv::Vec3b(30, 22, 18);
  shot.frame = 0;
  const cv::Mat3b picture = compositor.Draw(shot, StageOf(Box({-0.5F, 0, 0}, {0.5F, 0.1F, 1})));
  EXPECT_THAT(ColourAt(picture, shot, {0, 0, 0.5F}), RgbNear(Rgb(18, 22, 30) / 255, 0.6F / 255));
}

TEST_F(VideoLook, ModelHasTheGroundsNoiseFromFrameToFrame) {
  const Stage stage = StageOf(Box({-0.6F, 0, 0}, {0.6F, 0.1F, 1.2F}, Matte(0.5F)));
  cv::RNG random(1);
  std::int64_t frame = 0;
  for (const auto& [levels, size_px] : {std::pair{0.6, 0.01}, {3.0, 0.01}, {6.0, 1.0}}) {
    Shot shot = OpenGround({0, -3, 2}, {0, 0, 0.4F}, kOvercast);
    std::array<cv::Mat3b, 3> pictures;
    for (cv::Mat3b& picture : pictures) {
      cv::Mat3f noise(shot.view.size);
      random.fill(noise.reshape(1), cv::RNG::NORMAL, 0, levels);
      cv::GaussianBlur(noise, noise, {5, 5}, size_px);
      noise.convertTo(shot.picture, CV_8U, 1, kGroundGrey);
      shot.frame = frame++;
      picture = compositor.Draw(shot, stage);
    }
    const auto change_at = [&](const Eigen::Vector3f& point) {
      const cv::Rect patch(shot.view.PixelOf(point).value() - cv::Point(20, 20), cv::Size(40, 40));
      return cv::norm(pictures[1](patch), pictures[2](patch));
    };
    EXPECT_NEAR(change_at({0, 0, 0.6F}) / change_at({1.3F, 0, 0}), 1, 0.15) << levels;
  }
}

TEST_F(VideoLook, ModelsEdgeIsAsSoftAsTheVideos) {
  for (const double blur_px : {0.7, 1.2}) {
    Shot shot = OpenGround({0, -4, 5.5F}, {0, 0, 5.5F}, kOvercast);
    cv::Mat3b fine(shot.view.size * 4, cv::Vec3b::all(200));
    for (int i = 0; i < 8; ++i) cv::circle(fine, {90 + 150 * i, 820}, 45 + i, cv::Scalar::all(0), cv::FILLED);
    cv::GaussianBlur(fine, fine, {}, 4 * blur_px);
    cv::resize(fine, shot.picture, shot.view.size, 0, 0, cv::INTER_AREA);
    EXPECT_NEAR(MeasureBlur(shot.picture).value(), blur_px, 0.12);
    shot.frame = 0;
    const cv::Mat3b picture = Compositor().Draw(shot, StageOf(Box({-1, 0, 5}, {0, 0.002F, 6})));
    // What spills over a straight edge from a Gaussian is 1 / sqrt(2 pi) of its deviation.
    const double spilt = cv::sum(picture(cv::Rect(150, 120, 10, 1)))[1] / kGroundGrey;
    EXPECT_NEAR(spilt * std::sqrt(2 * kPi), blur_px, 0.2);
  }
}

TEST_F(VideoLook, EachFrameLooksAsIfItWereTheFirst) {
  Shot shot = OpenGround({0, -4, 3}, {0, 0, 0.4F}, kClearDay);
  shot.sunlit = cv::Mat1b(shot.view.size, 255);
  shot.movers = cv::Mat1b(shot.view.size, 0);
  Stage stage = StageOf(Box({-0.4F, 0, 0}, {0.4F, 0.5F, 1}, Matte(0.5F)));
  const std::vector<std::function<void()>> changes = {
      [] {},
      [&] { shot.movers(cv::Rect(130, 110, 20, 90)) = 255; },
      [&] { shot.movers = 0; },
      [&] { shot.light.irradiance.sun *= 0.9F; },
      [&] { shot.light.irradiance.sky *= 1.2F; },
      [&] { shot.sunlit.colRange(0, 140) = 0; },
      [&] {
        shot.light.sun_in_world = DirectionInWorld({120, 50});
      },
      [&] { shot.view.cx += 3; },
      [&] { stage.models[0].placement.turn_deg = 20; },
      [&] { stage.models[0].brightness = 0.5F; },
      [&] {
        stage.stand_ins.push_back({Prepare(Box({-2, 1, 0}, {2, 1.1F, 2})), {}});
      },
      [&] { shot.movers(cv::Rect(130, 60, 20, 140)) = 255; },
      [&] { shot.movers = 0; },
      [&] { shot.light.irradiance.sun.setZero(); }};
  shot.frame = 0;
  compositor.Draw(shot, stage);
  for (const auto& change : changes) {
    change();
    *shot.frame += 10;  // Too far on for an outline to be held.
    EXPECT_LE(cv::norm(compositor.Draw(shot, stage), Compositor().Draw(shot, stage), cv::NORM_INF), 2)
        << *shot.frame / 10;
  }
}

TEST_F(VideoLook, ModelHidesSkyFromAnother) {
  const Shot shot = OpenGround({-3, -3, 3}, {0, 0, 2}, kOvercast);
  Stage stage = StageOf(Box({-0.5F, 0, 1.5F}, {0.5F, 0.1F, 2.5F}, Matte(0.8F)));
  const Rgb alone = ColourAt(compositor.Draw(shot, stage), shot, {0, 0, 2});
  stage.models.push_back({Prepare(Ball(0.5F, 2, Matte(0))), {.at = {0, -1.2F}}});
  EXPECT_THAT(Rgb(ColourAt(compositor.Draw(shot, stage), shot, {0, 0, 2}) / alone),
              GreyNear(1 - 0.25 / 1.44, 0.04F));
}

}  // namespace
}  // namespace gnomon::render
