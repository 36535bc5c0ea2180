#include "tests/estimation/demo_run.h"

namespace gnomon {
namespace {

TEST(Weather, ClearDayIsMeasuredAndSteady) {
  DemoRun run((DemoOptions()));
  run.Run(kLearningFrames);
  for (int i = 0; i < 15; ++i) {
    const Rgb before = run.estimate().light.value().sky;
    EXPECT_LT(run.Run(1), 0.05F);
    EXPECT_LT((run.estimate().light.value().sky / before - 1).abs().maxCoeff(), 0.005F);
  }
  EXPECT_EQ(run.estimate().status, LightStatus::kMeasured);
  EXPECT_TRUE(run.estimate().warnings.empty());
  const auto [precision, recall] = run.MaskPrecisionAndRecall();
  EXPECT_GT(precision, 0.95);
  EXPECT_GT(recall, 0.8);
}

TEST(Weather, GivesNoLightUntilSomethingMoves) {
  DemoRun run;
  run.now.walkers = 0;
  run.Run(10);
  EXPECT_EQ(run.estimate().status, LightStatus::kWaiting);
  EXPECT_FALSE(run.estimate().light || run.estimate().shadow || run.estimate().confidence ||
               run.estimate().age);
  EXPECT_NEAR(run.estimate().sun_direction.value().elevation_deg, run.truth().sun_direction.elevation_deg,
              0.01);
}

TEST(Weather, SkyShapeIsFoundFromUniformToHazy) {
  const auto glow_found = [](const SkyShape& shape) {
    DemoOptions options = SmallDemo();
    options.conditions.sky_shape = shape;
    DemoRun run(options);
    run.Run(2 * kLearningFrames);
    EXPECT_LT(run.Error(), kPromisedError);
    const SkyShape found = run.estimate().sky_shape.value();
    return found.aureole[1] + 2 * found.corona[1];
  };
  EXPECT_LT(glow_found({}) + 0.15F, glow_found({.aureole = Rgb::Constant(0.6F)}));
}

TEST(Weather, CloudAndExposureAreTrackedWithNobodyAbout) {
  DemoRun run((DemoOptions()));
  run.Run(kLearningFrames);
  run.now.walkers = 0;
  run.now.auto_exposure = true;
  run.Run(8);
  for (int i = 0; i < 40; ++i) {
    const float cover = 1 - std::abs(static_cast<float>(i) / 20 - 1);
    run.now.sun_gain = 1 - 0.8F * cover;
    run.now.sky_gain = 1 + 0.3F * cover;
    run.now.exposure_gain = i > 30 ? 0.6F : 1;
    EXPECT_LT(run.Run(1), 0.1F) << i;
    EXPECT_EQ(run.estimate().status, LightStatus::kTracked);
  }
  EXPECT_GT(run.estimate().age.value(), std::chrono::seconds(4));
}

TEST(Weather, OvercastDayHasNoSunUntilItComesOut) {
  DemoOptions options = SmallDemo();
  options.size = {480, 360};
  options.conditions.sun_gain = 0;
  DemoRun run(options);
  run.Run(kLearningFrames);
  EXPECT_EQ(run.estimate().status, LightStatus::kOvercast);
  EXPECT_TRUE((run.estimate().light.value().sun == 0).all());
  EXPECT_TRUE((run.estimate().shadow.value() == 1).all());
  EXPECT_EQ(cv::countNonZero(run.estimator().ShadowMask()), 0);

  run.now.auto_exposure = true;
  for (int i = 1; i <= 20; ++i) {
    run.now.sun_gain = static_cast<float>(i * i) / 400;
    run.Run(1);
  }
  run.Run(2 * kLearningFrames);
  EXPECT_EQ(run.estimate().status, LightStatus::kMeasured);
  EXPECT_LT((run.estimate().shadow.value() / run.truth().shadow - 1).abs().maxCoeff(), 0.1F);
}

TEST(Weather, ShadowlessGroundUnderABlueSkyIsDoubted) {
  DemoOptions options = SmallDemo();
  options.balanced_at_start = false;
  options.conditions.sun_gain = 0;
  DemoRun run(options);
  run.Run(kLearningFrames);
  EXPECT_EQ(run.estimate().status, LightStatus::kOvercast);
  EXPECT_TRUE(run.Warns(Warning::Kind::kGroundInShade));
}

TEST(Weather, WetGroundCastsNoVotes) {
  DemoRun run;
  run.Run(kLearningFrames);
  for (int i = 1; i <= 20; ++i) {
    run.now.wet_patches = 0.02F * static_cast<float>(i);
    EXPECT_LT(run.Run(1), kPromisedError);
  }
  EXPECT_GT(run.MaskPrecisionAndRecall().first, 0.95);
}

TEST(Weather, ConfidenceFallsAsTheErrorRises) {
  const auto error_and_confidence = [](float noise, float exposure) {
    DemoOptions options = SmallDemo();
    options.noise = noise;
    options.conditions.exposure_gain = exposure;
    DemoRun run(options);
    run.Run(kLearningFrames);
    return std::pair(run.Error(), run.estimate().confidence.value());
  };
  const auto [clean_error, clean_confidence] = error_and_confidence(1, 1);
  const auto [dark_error, dark_confidence] = error_and_confidence(5, 0.3F);
  EXPECT_GT(dark_error, clean_error);
  EXPECT_LT(dark_confidence, clean_confidence);
}

TEST(Weather, ConfidenceIsLowUntilAPoorFirstResultIsCorrected) {
  DemoSource demo;
  Estimator estimator(demo.rig());
  float confidence = 0;
  for (int i = 0; i < 15; ++i) {
    const Estimate estimate = estimator.Process(demo.Next());
    if (!estimate.shadow) continue;
    confidence = estimate.confidence.value();
    const float error = (*estimate.shadow / demo.truth().shadow - 1).abs().maxCoeff();
    EXPECT_TRUE(error < 0.3F || confidence < 0.5F) << "frame " << i << " errs by " << error;
  }
  EXPECT_GT(confidence, 0.9F);
}

TEST(Weather, GreyCardFixesScaleAndColour) {
  DemoOptions options = SmallDemo();
  options.grey_card = true;
  options.conditions.white_balance = {1.25F, 1, 0.8F};
  DemoRun run(options, [](Rig& rig) { rig.ground_albedo = 0.6F; });
  run.Run(2 * kLearningFrames);
  EXPECT_LT(run.Error(), kPromisedError);
}

TEST(Weather, MapsShowStillShadowsMoversAndSteadyDepth) {
  DemoRun run((DemoOptions()));
  run.Run(2 * kLearningFrames);
  const SceneMaps maps = run.estimator().Maps();
  const DemoTruth& truth = run.truth();
  const cv::Rect ground(0, 240, 640, 240);
  const cv::Mat still = (truth.movers == 0)(ground);
  const cv::Mat shade = (truth.sunlit < 128)(ground);
  EXPECT_LT(cv::sum(((maps.sunlit < 128)(ground) != shade) & still)[0], 0.15 * cv::sum(shade)[0]);
  EXPECT_LT(cv::sum(maps.movers != truth.movers)[0], 0.2 * cv::sum(truth.movers)[0]);
  cv::Mat miss;
  cv::absdiff(maps.still_disparity(ground), truth.disparity(ground), miss);
  EXPECT_LT(cv::mean(miss, still & (maps.still_disparity(ground) > 0))[0] / kDisparityUnitsPerPixel, 0.06);
}

}  // namespace
}  // namespace gnomon
