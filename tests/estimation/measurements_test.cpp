#include <gtest/gtest.h>

#include "estimation/illumination/measurements/grey_card.h"
#include "tests/estimation/painted_scene.h"

namespace gnomon {
namespace {

class Measurements : public testing::Test {
 protected:
  /// Learns the albedos under the painted light, whose irradiance becomes the level 1.
  void Learn() {
    scene_ = painted_.Surveyed();
    share_ = painted_.light.sky_share;
    for (int pass = 0; pass < 3; ++pass) Review(scene_->background, Seconds(10));
    scene_->ground.ReadMean(Seen(), scene_->albedos, painted_.camera, 1);
  }

  void Review(const Background& background, Seconds later) {
    const ReviewBasis basis{{Rgb::Ones(), share_}, share_,        Rgb::Constant(0.9F / kPi),
                            painted_.sun,          now_ += later, [](cv::Point) { return AmbientTerms(); }};
    scene_->albedos.Review(background, scene_->surfaces, basis, 1);
  }

  /// The scene as it is painted now.
  Difference Seen() {
    context_.emplace(painted_.Paint(), Warp());
    return scene_->DifferenceOf(*context_);
  }

  PaintedScene painted_;
  std::unique_ptr<SceneState> scene_;
  std::optional<FrameContext> context_;
  Rgb share_;
  Seconds now_{};
  cv::Mat1b no_movers_{Grid(PaintedScene::kSize).cells(), 255};
};

TEST_F(Measurements, SunlitGroundGivesTheIrradianceByItsStatedAlbedo) {
  Learn();
  painted_.light.irradiance *= Rgb(0.5F, 0.6F, 0.7F);
  scene_->ground.Read(Seen(), scene_->albedos, no_movers_);
  EXPECT_TRUE(scene_->ground.Measure().value.exp().isApprox(painted_.light.irradiance, 0.02F));
}

TEST_F(Measurements, GroundBetweenWallsUnderstatesAnOvercastSky) {
  Learn();
  for (int i = 0; i < 2000; ++i) scene_->ground.AddProbe({.sky_visibility = SkyParts::Constant(0.8F)});
  const Rgb clear = scene_->ground.Measure().value;
  scene_->ground.FollowCloud(Rgb::Constant(0.25F), Rgb::Ones());
  const Rgb gain = (scene_->ground.Measure().value - clear).exp();
  EXPECT_TRUE(gain.isConstant(1 / (1 - 0.2F * 0.75F), 0.02F));
}

TEST_F(Measurements, GroundUnderACloudsEdgeIsNeitherTheLightNorANewAlbedo) {
  Learn();
  const Difference difference = Seen();
  cv::Mat3b clouded = context_->frame.left.colRange(0, 220);
  clouded *= 0.75;
  scene_->ground.Read(difference, scene_->albedos, no_movers_);
  EXPECT_TRUE(scene_->ground.level().isOnes(0.01F));
  EXPECT_LT(scene_->ground.agreeing_share(), 0.4F);

  const cv::Point cell = painted_.CellAt(5);
  const Rgb albedo = scene_->albedos(cell).lit;
  const Background background(scene_->background.response(), scene_->grid, context_->frame.left, {});
  for (int pass = 0; pass < 3; ++pass) Review(background, Seconds(10));
  EXPECT_EQ(scene_->albedos(cell).lighting, Lighting::kOdd);
  EXPECT_TRUE((scene_->albedos(cell).lit == albedo).all());
  Review(background, std::chrono::hours(4));
  EXPECT_LT(scene_->albedos(cell).lit[1], 0.7F * albedo[1]) << "what stays is the ground";
}

TEST_F(Measurements, ShadeIsFoundAndFollowsTheSkysShare) {
  Learn();
  EXPECT_EQ(scene_->albedos(painted_.CellAt(8.5F)).lighting, Lighting::kShade);
  EXPECT_EQ(scene_->albedos(painted_.CellAt(5)).lighting, Lighting::kLit);
  painted_.light.sky_share *= 1.3F;
  const ShareReading reading =
      scene_->shade.Read(Seen(), scene_->albedos, scene_->surfaces, no_movers_, {Rgb::Ones(), share_})
          .value();
  EXPECT_TRUE(reading.measurement.value.exp().isApprox(painted_.light.sky_share, 0.01F));
  EXPECT_FLOAT_EQ(reading.error, kTracking.shade_error);
  EXPECT_FALSE(scene_->shade.Read(Seen(), scene_->albedos, scene_->surfaces, cv::Mat1b(no_movers_.size(), 2),
                                  {Rgb::Ones(), share_}))
      << "movers hide sky from the shade beside them";
}

TEST_F(Measurements, SkyInViewFollowsTheSkysShareFromItsSecondLook) {
  Learn();
  const auto read = [&] {
    const Difference difference = Seen();
    const SkyObservation sky = scene_->sky.Observe(difference, scene_->surfaces, 0).value();
    EXPECT_TRUE(sky.IsClearBlue());
    return scene_->sky.Read(difference, sky, {Rgb::Ones(), share_});
  };
  EXPECT_FALSE(read());
  painted_.light.sky_share *= 2;
  EXPECT_TRUE(read().value().measurement.value.exp().isApprox(painted_.light.sky_share, 0.02F));
}

TEST_F(Measurements, WallsTellWetGroundFromAWeakerLight) {
  painted_.sun = DirectionInWorld({180, 35});
  painted_.wall_albedo = 0.3F;
  Learn();
  const auto gain = [&]() -> std::optional<float> {
    const Rgb stated = painted_.light.irradiance * painted_.ground_factor;
    const std::optional<Measurement> measurement = scene_->walls.Read(
        Background(scene_->background.response(), scene_->grid, painted_.Paint().left, {}), scene_->surfaces,
        GroundLight{stated, share_}.Split(painted_.sun.z()), painted_.sun, 0.3F * stated / kPi, Seconds(1));
    return measurement ? std::optional(std::exp(measurement->value[1])) : std::nullopt;
  };
  EXPECT_FALSE(gain()) << "the walls are learned";
  EXPECT_FALSE(gain()) << "and checked against each other";
  painted_.light.irradiance *= 0.6F;
  EXPECT_FLOAT_EQ(gain().value(), 1);
  painted_.ground_factor = 0.55F;
  EXPECT_NEAR(gain().value(), 0.55F, 0.02F);
}

TEST_F(Measurements, GreyCardGivesTheIrradianceOnlyInTheSun) {
  Learn();
  const auto measure = [&](float ahead_m) {
    const ReferencePatch card{
        {painted_.CellAt(ahead_m) * scene_->grid.step() - cv::Point(20, 2), cv::Size(40, 4)},
        {0.3F, 0.3F, 0.3F}};
    return MeasureGreyCard(card, Seen(), scene_->albedos, scene_->surfaces, false, 0);
  };
  EXPECT_TRUE(measure(5).value().value.exp().isApprox(painted_.light.irradiance, 0.03F));
  EXPECT_FALSE(measure(8.5F));
}

}  // namespace
}  // namespace gnomon
