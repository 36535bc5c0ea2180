#include <opencv2/imgproc.hpp>

#include "render/passes/virtual_layer.h"
#include "tests/render/drawing.h"

namespace gnomon::render {
namespace {

using Glass = Drawing;
using ThinLens = Drawing;
using Spot = Drawing;
using Keyer = Drawing;

/// A surface that only glows, so that its colour does not depend on the light.
Material Glowing(const Rgb& colour, float opacity) {
  Material material = Matte(0);
  material.emission = colour;
  material.opacity = opacity;
  material.alpha = opacity < 1 ? Material::Alpha::kBlended : Material::Alpha::kOpaque;
  return material;
}

/// An upright pane, high above the ground, whose middle is at north 0 and which slants by `slope`.
void AddPane(float slope, const Material& material, Model& model, float north = 0) {
  AddRectangle({-1, north - slope, 5}, {2, 2 * slope, 0}, {0, 0, 1}, material, model);
}

const Rgb kRed(1, 0, 0);
const Rgb kBlue(0, 0, 1);
const Rgb kBehind = Rgb::Constant(kGroundGrey / 255);

Rgb Over(const Rgb& colour, float opacity, const Rgb& behind) {
  return opacity * colour + (1 - opacity) * behind;
}

TEST_F(Glass, IntersectingPanesMatchTheFormulaInAnyOrder) {
  const Shot shot = OpenGround({0, -4, 5.5F}, {0, 0, 5.5F}, kOvercast);
  std::array<Model, 2> panes;
  AddPane(0.5F, Glowing(kRed, 0.5F), panes[0]);
  AddPane(-0.5F, Glowing(kBlue, 0.25F), panes[1]);
  Stage stage{.models = {{Prepare(panes[0]), {}}, {Prepare(panes[1]), {}}}, .spot = {}};
  const cv::Mat3b picture = compositor.Draw(shot, stage);
  EXPECT_THAT(ColourAt(picture, shot, {-0.5F, 0, 5.6F}),
              RgbNear(Over(kRed, 0.5F, Over(kBlue, 0.25F, kBehind)), 0.004F));
  EXPECT_THAT(ColourAt(picture, shot, {0.5F, 0, 5.6F}),
              RgbNear(Over(kBlue, 0.25F, Over(kRed, 0.5F, kBehind)), 0.004F));
  std::swap(stage.models[0], stage.models[1]);
  EXPECT_EQ(cv::norm(compositor.Draw(shot, stage).rowRange(0, 120), picture.rowRange(0, 120), cv::NORM_INF),
            0);
}

TEST_F(Glass, ScreenDoorAndAFullBufferGiveTheSameOnAverage) {
  const Shot shot = OpenGround({0, -4, 5.5F}, {0, 0, 5.5F}, kOvercast);
  for (const auto& [layers, transparency] :
       {std::pair{2, Transparency::kScreenDoor}, {12, Transparency::kSorted}}) {
    Model model;
    Rgb expected = kBehind;
    for (int i = 0; i < layers; ++i) {
      const Rgb colour(static_cast<float>(i % 2), static_cast<float>(i) / 12, 0.5F);
      AddPane(0, Glowing(colour, 0.3F), model, -0.01F * static_cast<float>(i));
      expected = Over(colour, 0.3F, expected);
    }
    const cv::Scalar mean = cv::mean(compositor.Draw(shot, StageOf(model), {.transparency = transparency})(
                                cv::Rect(110, 95, 100, 50))) /
                            255;
    EXPECT_THAT(Eigen::Array3d(mean[2], mean[1], mean[0]).cast<float>().eval(), RgbNear(expected, 0.015F))
        << layers;
  }
}

TEST_F(Glass, SamplesAndListsStayWithinWhatOpenGlPromises) {
  EXPECT_EQ(AffordableAntialias({3840, 2160}, 2), 2);
  EXPECT_EQ(AffordableAntialias({1920, 1080}, 4), 4);
  EXPECT_EQ(AffordableAntialias({4096, 4096}, 4), 1);
  EXPECT_EQ(AffordableAntialias({5000, 10}, 4), 3);
  EXPECT_TRUE(FragmentLists().Clear({0, 0, 64, 48}, 8));
  EXPECT_FALSE(FragmentLists().Clear({0, 0, 2 * 3840, 2 * 2160}, 8));
}

TEST_F(Glass, PanesCastLighterShadowsAndCutOutsNone) {
  const Shot shot = OpenGround({0, -3, 2}, {0, 0, 0}, kHardSun, {0, 89.99});
  Model model;
  AddRectangle({-1, -1, 3}, {1, 0, 0}, {0, 2, 0}, Glowing(Rgb::Zero(), 0.4F), model);
  AddRectangle({-1, 0, 3.5F}, {1, 0, 0}, {0, 1, 0}, Glowing(Rgb::Zero(), 0.5F), model);
  Material leaf = Matte(0);
  leaf.alpha = Material::Alpha::kMasked;
  leaf.colour_texture = cv::Mat4b(8, 8, cv::Vec4b(0, 0, 0, 255));
  leaf.colour_texture.rowRange(0, 4) = cv::Vec4b();
  AddRectangle({0, -1, 3}, {1, 0, 0}, {0, 2, 0}, leaf, model);
  const cv::Mat3b picture = compositor.Draw(shot, StageOf(model));
  EXPECT_THAT(KeptAt(picture, shot, {-0.5F, -0.5F, 0}), GreyNear(0.6, 0.01F));
  EXPECT_THAT(KeptAt(picture, shot, {-0.5F, 0.5F, 0}), GreyNear(0.3, 0.01F));
  EXPECT_THAT(KeptAt(picture, shot, {0.5F, -0.5F, 0}), GreyNear(0, 0.01F));
  EXPECT_THAT(KeptAt(picture, shot, {0.5F, 0.5F, 0}), GreyNear(1, 0.01F));
}

TEST_F(Glass, PaneHidesItsShareOfTheSky) {
  const Shot shot = OpenGround({0, -3, 0.8F}, {0, 0, 0}, kOvercast);
  const auto shadow_of = [&](float opacity) {
    Model model;
    AddRectangle({-1, -1, 1}, {2, 0, 0}, {0, 2, 0}, Glowing(Rgb::Zero(), opacity), model);
    return 1 - KeptAt(compositor.Draw(shot, StageOf(model)), shot, {0, 0, 0})[1];
  };
  EXPECT_NEAR(shadow_of(0.4F), 0.4F * shadow_of(1), 0.015F);
}

TEST_F(ThinLens, BlurIsAsWideAsTheFormulaSays) {
  Shot shot = OpenGround({0, -1, 5.5F}, {0, 0, 5.5F}, kOvercast);
  shot.view.fx = shot.view.fy = 320 * 85.0F / 36;
  const Stage stage = StageOf(Box({-1, 0, 5}, {0, 0.002F, 6}));
  for (const auto& [f_number, focus_m] : {std::pair{4.0F, 3.0F}, {1.4F, 2.0F}, {2.8F, 0.6F}}) {
    const float diameter_m = 0.085F / f_number * 0.085F * std::abs(1 - focus_m) / (focus_m - 0.085F);
    const float radius_px = diameter_m / 2 * 320 / 0.036F;
    const cv::Mat3b picture =
        compositor.Draw(shot, stage, {.lens = Lens{.f_number = f_number, .focus_m = focus_m}});
    // What spills over a straight edge from a disc is 2 / (3 pi) of its radius.
    const double spilt = cv::sum(picture(cv::Rect(130, 60, 30, 1)))[1] / kGroundGrey;
    EXPECT_NEAR(spilt * 1.5 * kPi, radius_px, 0.05 * radius_px) << f_number;
  }
  const cv::Mat3b focused = compositor.Draw(shot, stage, {.lens = Lens{.f_number = 1.4F, .focus_m = 1}});
  EXPECT_EQ(focused(60, 159)[1], 0);
  EXPECT_EQ(focused(60, 160)[1], kGroundGrey);
}

TEST_F(Spot, LightsTheGroundAndModelsAndCastsAShadowVolume) {
  Shot shot = OpenGround({0, -6, 4}, {0, 0, 0}, {.sun = Rgb::Zero(), .sky = Rgb::Constant(1)});
  shot.picture = cv::Vec3b::all(50);
  Stage stage = StageOf(Box({-0.2F, -0.2F, 1.95F}, {0.2F, 0.2F, 2}, Matte(0.1F)));
  const cv::Mat3b dark = compositor.Draw(shot, stage);
  stage.spot = {.position = {0, 0, 4}, .target = {0, 0, 0}, .cone_deg = 50, .irradiance = Rgb::Constant(2)};
  const cv::Mat3b lit = compositor.Draw(shot, stage);
  const auto gain = [&](const Eigen::Vector3f& point) -> Rgb {
    return ColourAt(lit, shot, point) - ColourAt(dark, shot, point);
  };
  EXPECT_THAT(gain({1, 0, 0}), GreyNear(50.0 / 255 * 2 * std::pow(16.0 / 17, 1.5), 0.006F));
  EXPECT_THAT(gain({0.5F, 0, 0}), GreyNear(50.0 / 255 * 2 * std::pow(16.0 / 16.25, 1.5), 0.006F));
  EXPECT_THAT(gain({0.33F, 0, 0}), GreyNear(0, 0.004F)) << "in the shadow, which is twice the model's size";
  EXPECT_THAT(gain({2.2F, 0, 0}), GreyNear(0, 0.004F)) << "outside the cone";
  EXPECT_THAT(gain({0, 0, 2}), GreyNear(0.1 * 8 / kPi, 0.006F));
}

TEST_F(Keyer, LayersRecombineToTheCompositeWithinOneLevel) {
  Shot shot = OpenGround({0, -3, 2}, {0, 0, 0.5F}, {.sun = {4, 3, 2}, .sky = {0.3F, 0.5F, 0.9F}});
  shot.camera.response = Response();
  cv::randu(shot.picture, 0, 256);
  Stage stage = StageOf(BuiltInPawn());
  stage.models.push_back({Prepare(Box({0.5F, 0, 0}, {1, 0.3F, 1}, Glowing(kRed, 0.3F))), {}});
  stage.spot = SpotLight{.position = {0, -2, 3}, .target = {0.8F, 0, 0}, .cone_deg = 25};
  const Keyed keyed = compositor.DrawKeyed(shot, stage);
  EXPECT_EQ(cv::norm(keyed.composite, compositor.Draw(shot, stage), cv::NORM_INF), 0);
  const auto error_of = [&](const LayerPictures& layers, double one, const Response& curve) {
    cv::Mat4f fill;
    cv::Mat3f shadow;
    layers.fill.convertTo(fill, CV_32F, 1 / one);
    layers.shadow.convertTo(shadow, CV_32F, 1 / one);
    const std::array linear = curve.DecodingTable();
    float worst = 0;
    for (int i = 0; i < shot.view.size.area() * 3; ++i) {
      const float over =
          fill(i / 3)[i % 3] + (1 - fill(i / 3)[3]) * shadow(i / 3)[i % 3] * linear[shot.picture.data[i]];
      worst =
          std::max(worst, std::abs(255 * curve.Encode(over) - static_cast<float>(keyed.composite.data[i])));
    }
    return worst;
  };
  const LayerPictures bytes = EightBitLayers(keyed);
  EXPECT_LE(error_of(bytes, 255, Response::Gamma(1)), 1);
  EXPECT_LE(error_of(SixteenBitLayers(keyed), 65535, Response::Gamma(1)), 0.6);
  EXPECT_LE(error_of(LinearLayers(keyed), 1, Response()), 0.6);
  EXPECT_EQ(bytes.fill.at<cv::Vec4b>(*shot.view.PixelOf({0, 0, 1}))[3], 255);
  EXPECT_EQ(bytes.fill.at<cv::Vec4b>(0, 0), cv::Vec4b());
  EXPECT_LT(cv::mean(bytes.shadow(cv::Rect(*shot.view.PixelOf({-1, 0, 0}), cv::Size(3, 3))))[2], 230);

  cv::Mat4w overlay = OverlayOf(keyed);
  for (cv::Vec4w& pixel : overlay) {
    for (int c = 0; c < 3; ++c) pixel[c] = cv::saturate_cast<std::uint16_t>(pixel[c] / 65535.0 * pixel[3]);
  }
  EXPECT_LE(error_of({overlay, cv::Mat3w(overlay.size(), cv::Vec3w::all(65535))}, 65535, Response::Gamma(1)),
            1);
}

}  // namespace
}  // namespace gnomon::render
