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

TEST(Weather, GivesNoLightUntilThereIsEvidence) {
  DemoRun run;
  run.now.sun_gain = 0;
  run.now.walkers = 0;
  run.Run(10);
  EXPECT_EQ(run.estimate().status, LightStatus::kWaiting);
  EXPECT_FALSE(run.estimate().light || run.estimate().shadow || run.estimate().confidence ||
               run.estimate().age || run.estimate().uncertainty);
  EXPECT_NEAR(run.estimate().sun_direction.value().elevation_deg, run.truth().sun_direction.elevation_deg,
              0.01);
}

TEST(Weather, SkyShapeIsFoundFromUniformToHazy) {
  // The glows are hard to tell apart, so the measure is the share of the sky's light from near the sun.
  const auto near_sun = [](const SkyShape& shape, const SkyAngles& sun) {
    constexpr int kDirections = 4000;
    const Sky sky(Rgb::Ones(), shape, DirectionInWorld(sun));
    float share = 0;
    for (int i = 0; i < kDirections; ++i) {
      const Eigen::Vector3f direction = CosineWeightedDirection(i, kDirections);
      if (direction.dot(DirectionInWorld(sun)) > std::cos(Radians(30)))
        share += sky.Radiance(direction)[1] * kPi / kDirections;
    }
    return share;
  };
  const auto found_and_true = [&](const SkyShape& shape) {
    DemoOptions options;
    options.conditions.sky_shape = shape;
    DemoRun run(options);
    run.Run(4 * kLearningFrames);
    EXPECT_LT(run.Error(), 0.1F);
    return Eigen::Array2f(near_sun(run.estimate().sky_shape.value(), run.truth().sun_direction),
                          near_sun(shape, run.truth().sun_direction));
  };
  const Eigen::Array2f difference = found_and_true({.aureole = {0.72F, 0.6F, 0.48F}}) - found_and_true({});
  EXPECT_NEAR(difference[0] / difference[1], 1, 0.35F);
}

TEST(Weather, CloudsEdgeLeavesTheLightRightOnceItHasPassed) {
  for (const int walkers : {6, 0}) {
    DemoRun run((DemoOptions()));
    run.Run(2 * kLearningFrames);
    run.now.walkers = walkers;
    for (int column = 0; column < run.rig().size.width; column += 20) {
      run.now.sun_gain = 0.15F;
      const cv::Mat3b clouded = run.NextFrame(0).left.colRange(0, column + 20).clone();
      run.now.sun_gain = 1;
      Frame frame = run.NextFrame();
      clouded.copyTo(frame.left.colRange(0, column + 20));
      run.estimator().Process(frame);
    }
    run.now.sun_gain = 0.15F;
    run.Run(kLearningFrames);
    run.Run(10);
    EXPECT_NEAR(run.estimate().shadow.value()[1] / run.truth().shadow[1], 1, 0.1F) << walkers;
    EXPECT_NEAR(run.estimate().light.value().sky[1] / run.truth().light.sky[1], 1, 0.1F) << walkers;
  }
}

TEST(Weather, DamagedFramesNeverTakeTheSunAway) {
  DemoOptions options = SmallDemo();
  options.depth = DemoOptions::Depth::kNone;
  DemoRun run(options);
  run.Run(kLearningFrames);
  // As a decoder conceals a lost slice until the next key frame: with what was there, dragged along.
  cv::Mat3b concealed = run.NextFrame().left.rowRange(110, 240).clone();
  for (int i = 0; i < 100; ++i) {
    Frame frame = run.NextFrame();
    concealed = cv::Mat3b(0.9 * concealed + 0.1 * frame.left.rowRange(108, 238));
    if (i % 25 < 20) concealed.copyTo(frame.left.rowRange(110, 240));
    EXPECT_NE(SaysSunny(run.estimator().Process(frame)), false) << i;
  }
}

TEST(Weather, SingleCameraCallsAnOvercastDayOvercast) {
  DemoOptions options = SmallDemo();
  options.depth = DemoOptions::Depth::kNone;
  options.conditions.sun_gain = 0;
  DemoRun run(options, [](Rig& rig) { rig.intrinsics.reset(); });
  for (int i = 0; i < 2 * kLearningFrames; ++i) {
    run.Run(1);
    EXPECT_NE(SaysSunny(run.estimate()), true) << i;
  }
  EXPECT_EQ(run.estimate().status, LightStatus::kOvercast);
  EXPECT_EQ(cv::countNonZero(run.estimator().ShadowMask()), 0);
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
  EXPECT_LT(run.estimate().confidence.value(), 0.3F);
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
  for (int i = 0; i < 45; ++i) {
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
