#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <opencv2/imgproc.hpp>

#include "estimation/photometry/curve_estimator.h"
#include "estimation/photometry/glare.h"

namespace gnomon {
namespace {

float ShadeOverSun(const Response& response, float shaded = 50, float sunlit = 130) {
  return response.Decode(shaded / 255) / response.Decode(sunlit / 255);
}

TEST(ResponseTable, FindsThePowerLawOfEachStandardCurve) {
  for (const auto& [response, offset, exponent] :
       {std::tuple(Response(), 0.055F, 2.4F), std::tuple(Response::Bt709(), 0.099F, 1 / 0.45F),
        std::tuple(Response::Gamma(1), 0.0F, 1.0F), std::tuple(Response::Gamma(2.2F), 0.0F, 2.2F)}) {
    const ResponseTable table(response);
    EXPECT_NEAR(table.offset(), 255 * offset, 0.2);
    EXPECT_NEAR(table.exponent(), exponent, 0.005);
  }
}

RC_GTEST_PROP(CurveFamily, EveryCurveRisesAndEncodingUndoesIt, ()) {
  const Response response = Shaped(Response(), *rc::gen::elementOf(CurveShapes()));
  const float encoded = ToFloat(*rc::gen::inRange(4, 250)) / 255;
  RC_ASSERT(response.Decode(encoded + 1.0F / 255) > response.Decode(encoded));
  RC_ASSERT(std::abs(response.Encode(response.Decode(encoded)) - encoded) < 1e-4F);
}

/// What is inferred from a wedge of light with a sensor's noise, seen through `truth`.
CurveEstimator InferFromNoise(const Response& truth, double blur_px) {
  const cv::Size size(320, 240);
  cv::RNG random(1);
  const auto capture = [&] {
    cv::Mat3b picture(size);
    for (int x = 0; x < size.width; ++x) {
      const float light = 0.8F * Square(ToFloat(x + 20) / 340);
      const double deviation = std::sqrt(light / 3000 + 4e-7);
      for (int y = 0; y < size.height; ++y) {
        for (std::uint8_t& level : picture(y, x).val)
          level = cv::saturate_cast<std::uint8_t>(255 *
                                                  truth.Encode(light + ToFloat(random.gaussian(deviation))));
      }
    }
    if (blur_px > 0) cv::GaussianBlur(picture, picture, {}, blur_px);
    return picture;
  };
  CurveEstimator estimator{Rig()};
  const Grid grid(size);
  for (int pair = 0; pair < 6; ++pair)
    estimator.noise().Add(capture(), capture(), grid, cv::Mat1b(grid.cells(), 255), {0, grid.cells().height});
  estimator.Revise(130);
  return estimator;
}

TEST(CurveEstimator, ReadsTheCurveFromASensorsNoise) {
  for (const Response& truth : {Response(), Response::Bt709(), Shaped(Response(), {0, 0.25F})}) {
    const CurveEstimator estimator = InferFromNoise(truth, 0);
    EXPECT_NEAR(ShadeOverSun(estimator.response()) / ShadeOverSun(truth), 1, 0.1);
    EXPECT_LT(estimator.shadow_deviation(), 0.06F);
  }
}

TEST(CurveEstimator, SmoothedNoiseLeavesTheNominalCurveInDoubt) {
  const CurveEstimator estimator = InferFromNoise(Response::Bt709(), 0.6);
  EXPECT_EQ(estimator.response(), Response());
  EXPECT_GT(estimator.shadow_deviation(), 0.08F);
}

TEST(CurveEstimator, OnlyAnImpossibleSkyChangesTheCurve) {
  const auto share_of = [](float shaded) {
    CurveEstimator estimator{Rig()};
    estimator.ObserveClearSky({160, shaded, 0}, 0.5F, Seconds(1));
    estimator.Revise(160);
    return ShadeOverSun(estimator.response(), shaded, 160);
  };
  EXPECT_EQ(share_of(60), ShadeOverSun(Response(), 60, 160));
  ASSERT_LT(ShadeOverSun(Response(), 25, 160), 0.03F);
  EXPECT_NEAR(share_of(25), kCurve.least_sky_share / 0.5F, 0.02);
}

/// The glare that is inferred from sunlit ground with a shadow, and in that a thing of some darkness.
float GlareOver(float glare, float thing_over_shade) {
  constexpr float kGround = 0.25F;
  constexpr float kShade = 0.025F;
  const float veil = glare * kGround;
  const auto grey = [&](float light) { return cv::Scalar::all(255 * Response().Encode(light + veil)); };
  cv::Mat3b picture(240, 320);
  picture.setTo(grey(kGround));
  picture({100, 100, 40, 40}).setTo(grey(kShade));
  picture({110, 110, 9, 9}).setTo(grey(kShade * thing_over_shade));
  GlareEstimator estimator;
  for (int i = 0; i < 5; ++i)
    estimator.Observe(picture, {}, ResponseTable(Response()), kShade + veil, Seconds(i), Seconds(1));
  return estimator.glare();
}

TEST(GlareEstimator, FindsTheVeilOverTheDarkestThing) {
  EXPECT_LT(GlareOver(0, 0.06F), 0.002F);
  EXPECT_NEAR(GlareOver(0.02F, 0.06F), 0.02, 0.004);
  EXPECT_NEAR(GlareOver(0.05F, 0.06F), 0.05, 0.006);
}

TEST(GlareEstimator, AShadowWithNothingDarkerIsNoGlare) { EXPECT_LT(GlareOver(0, 1), 0.002F); }

}  // namespace
}  // namespace gnomon
