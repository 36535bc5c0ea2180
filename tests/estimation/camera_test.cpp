#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "tests/estimation/demo_run.h"

namespace gnomon {
namespace {

void ExpectTruePose(const DemoRun& run) {
  const PartialPose& found = run.estimate().pose;
  const Pose& wanted = run.truth().pose;
  EXPECT_NEAR(TurnBetween(found.heading_deg.value(), wanted.heading_deg), 0, 1.5);
  EXPECT_NEAR(found.pitch_deg.value(), wanted.pitch_deg, 0.5);
  EXPECT_NEAR(found.roll_deg.value(), wanted.roll_deg, 0.5);
  EXPECT_NEAR(found.height_m.value() / wanted.height_m, 1, 0.03);
}

TEST(Camera, PoseIsFoundFromGroundAndShadows) {
  DemoOptions options = SmallDemo();
  options.conditions.pose.roll_deg = 3;
  DemoRun run(options, [](Rig& rig) { rig.pose = {}; });
  run.Run(2 * kLearningFrames);
  ExpectTruePose(run);
  EXPECT_LT(run.Error(), kPromisedError);
}

TEST(Camera, WrongHeadingIsOverruledByTheShadows) {
  DemoRun run(SmallDemo(), [](Rig& rig) { rig.pose.heading_deg = 50; });
  run.Run(3 * kLearningFrames);
  EXPECT_TRUE(run.Warns(Warning::Kind::kHeadingContradicted));
  ExpectTruePose(run);
  EXPECT_LT(run.Error(), kPromisedError);
}

TEST(Camera, BaselineThatContradictsTheHeightIsReported) {
  for (const double factor : {1.0, 2.0}) {
    DemoRun run(SmallDemo(), [&](Rig& rig) { rig.baseline_m = rig.baseline_m.value() * factor; });
    run.Run(3);
    EXPECT_EQ(run.Warns(Warning::Kind::kHeightContradicted), factor != 1);
  }
}

TEST(Camera, RoughRigIsNoEvidenceAgainstTheSun) {
  for (const DemoOptions::Depth depth : {DemoOptions::Depth::kDisparity, DemoOptions::Depth::kNone}) {
    DemoOptions options = SmallDemo();
    options.depth = depth;
    DemoRun run(options, [](Rig& rig) {
      rig.pose = {.heading_deg = 120, .pitch_deg = -7, .roll_deg = 0, .height_m = 2};
    });
    for (int i = 0; i < 2 * kLearningFrames; ++i) {
      run.Run(1);
      EXPECT_NE(run.estimate().status, LightStatus::kOvercast) << i;
    }
    EXPECT_EQ(run.estimate().status, LightStatus::kMeasured);
  }
}

class WrongClockOfSingleCamera : public testing::TestWithParam<int> {};

TEST_P(WrongClockOfSingleCamera, LeavesTheShadowRightAndIsReported) {
  DemoOptions options = SmallDemo();
  options.depth = DemoOptions::Depth::kNone;
  DemoRun run(options, [](Rig& rig) { rig.pose.heading_deg.reset(); });
  run.clock_error = std::chrono::hours(GetParam());
  for (int i = 0; i < 3 * kLearningFrames; ++i) {
    run.Run(1);
    EXPECT_NE(SaysSunny(run.estimate()), false) << i;
  }
  EXPECT_TRUE(run.Warns(Warning::Kind::kClockContradicted));
  EXPECT_LT((run.estimate().shadow.value() / run.truth().shadow - 1).abs().maxCoeff(), 0.15F);
}

// By the clock, the sun is 7° high, and far below the horizon.
INSTANTIATE_TEST_SUITE_P(ByHours, WrongClockOfSingleCamera, testing::Values(11, 15));

class WrongClock : public testing::TestWithParam<int> {};

TEST_P(WrongClock, IsOverruledByTheShadows) {
  DemoRun run;
  run.clock_error = std::chrono::hours(GetParam());
  run.Run(4 * kLearningFrames);
  EXPECT_TRUE(run.Warns(Warning::Kind::kClockContradicted));
  EXPECT_FALSE(run.Warns(Warning::Kind::kHeadingContradicted));
  EXPECT_GT(
      DirectionInWorld(run.estimate().sun_direction.value()).dot(DirectionInWorld(run.truth().sun_direction)),
      std::cos(Radians(3)));
  EXPECT_LT(run.Error(), 0.1F);
}

// Summer time forgotten, local time taken for UTC, and a clock that says it is night.
INSTANTIATE_TEST_SUITE_P(ByHours, WrongClock, testing::Values(-1, 2, 15));

TEST(Camera, SwayIsSteadiedAndReportedInThePose) {
  DemoRun run;
  run.now.sway_deg = 0.3;
  run.Run(kLearningFrames);
  const auto pitch_error = [&] { return run.estimate().pose.pitch_deg.value() - run.truth().pose.pitch_deg; };
  const double first_error = pitch_error();
  for (int i = 0; i < 10; ++i) {
    EXPECT_LT(run.Run(1), 0.08F);
    EXPECT_NEAR(pitch_error(), first_error, 0.11);  // Half a pixel.
  }
  EXPECT_GT(run.MaskPrecisionAndRecall().first, 0.9);
}

TEST(Camera, KnockedCameraIsStaleAndThenRelearns) {
  DemoRun run;
  run.Run(kLearningFrames);
  const Rgb sky = run.estimate().light.value().sky;
  // Too far for a turn that can be followed.
  run.now.pose = {.heading_deg = 350, .pitch_deg = -16, .roll_deg = 2, .height_m = 2.8};
  run.Run(3);
  EXPECT_EQ(run.estimate().status, LightStatus::kStale);
  EXPECT_TRUE(run.Warns(Warning::Kind::kCameraMoving));
  EXPECT_TRUE((run.estimate().light.value().sky == sky).all());
  run.Run(3 * kLearningFrames);
  EXPECT_EQ(run.estimate().status, LightStatus::kMeasured);
  ExpectTruePose(run);
  EXPECT_LT(run.Error(), 0.1F);
}

TEST(Camera, BlockedViewIsTakenUpAgainWithAllThatWasLearned) {
  DemoRun run;
  run.Run(2 * kLearningFrames);
  run.now.walkers = 0;
  cv::Mat3b lorry(12, 16);
  cv::RNG(1).fill(lorry, cv::RNG::UNIFORM, 40, 200);
  for (int i = 0; i < 40; ++i) {
    Frame frame = run.NextFrame();
    cv::resize(lorry, frame.left = cv::Mat3b(), run.rig().size, 0, 0, cv::INTER_NEAREST);
    frame.disparity = DisparityMap(run.rig().size, 60 * 256);
    EXPECT_NE(run.estimator().Process(frame).status, LightStatus::kOvercast);
  }
  EXPECT_LT(run.Run(5), kPromisedError);
  EXPECT_EQ(run.estimate().status, LightStatus::kTracked);
}

TEST(Camera, AskingForMapsChangesNoEstimate) {
  DemoOptions options = SmallDemo();
  options.depth = DemoOptions::Depth::kNone;
  DemoRun asked(options);
  DemoRun left_alone(options);
  for (int i = 0; i < 60; ++i) {
    asked.Run(1, 1.0 / 30);
    left_alone.Run(1, 1.0 / 30);
    EXPECT_TRUE(i < 30 || cv::countNonZero(asked.estimator().Maps().movers) > 0) << i;
  }
  EXPECT_TRUE((asked.estimate().shadow.value() == left_alone.estimate().shadow.value()).all());
}

TEST(Camera, LostCameraRepeatsTheLightForFiveMinutes) {
  DemoRun run;
  run.Run(kLearningFrames);
  Moment now = run.estimate().moment;
  now.elapsed += std::chrono::minutes(4);
  const Estimate soon = run.estimator().ProcessOutage(now, "Unplugged.");
  EXPECT_EQ(soon.status, LightStatus::kStale);
  EXPECT_EQ(soon.warnings.back().sentence, "Unplugged.");
  EXPECT_TRUE((soon.light.value().sun == run.estimate().light.value().sun).all());
  EXPECT_GE(soon.age.value(), std::chrono::minutes(4));
  now.elapsed += std::chrono::minutes(2);
  const Estimate late = run.estimator().ProcessOutage(now, "Unplugged.");
  EXPECT_FALSE(late.light || late.shadow);
  EXPECT_TRUE(late.sun_direction);
}

TEST(Camera, BlindedCameraIsStaleAndForgetsNothing) {
  DemoRun run;
  run.Run(kLearningFrames);
  run.now.walkers = 0;
  for (int i = 0; i < 30; ++i) {
    Frame frame = run.NextFrame();
    frame.left = cv::Mat3b(frame.left.size(), cv::Vec3b::all(255));
    const Estimate estimate = run.estimator().Process(frame);
    EXPECT_EQ(estimate.status, LightStatus::kStale);
    EXPECT_EQ(estimate.warnings.back().kind, Warning::Kind::kCameraBlinded);
  }
  EXPECT_LT(run.Run(3), kPromisedError);
}

TEST(Camera, SavedSceneGivesLightAtOnceWithNobodyWalking) {
  DemoRun run(SmallDemo(), [](Rig& rig) { rig.pose = {}; });
  run.Run(2 * kLearningFrames);
  const LearnedScene saved = run.estimator().Learned().value();
  run.now.walkers = 0;
  run.now.exposure_gain = 0.7F;
  run.now.sun_gain = 0.7F;
  run.NextFrame(300);
  run.Restart();
  ASSERT_TRUE(run.estimator().Resume(saved, run.NextFrame()));
  run.Run(5);
  EXPECT_EQ(run.estimate().status, LightStatus::kTracked);
  EXPECT_LT(run.Error(), 0.1F);
  ExpectTruePose(run);

  run.now.pose.heading_deg += 20;
  run.Restart();
  EXPECT_FALSE(run.estimator().Resume(saved, run.NextFrame()));
}

TEST(Camera, SingleCameraMeasuresTheLightOverLevelGround) {
  DemoOptions options = SmallDemo();
  options.depth = DemoOptions::Depth::kNone;
  DemoRun run(options);
  run.Run(3 * kLearningFrames);
  EXPECT_LT((run.estimate().shadow.value() / run.truth().shadow - 1).abs().maxCoeff(), 0.15F);
  EXPECT_LT(run.Error(), 0.25F);
  const auto [precision, recall] = run.MaskPrecisionAndRecall();
  EXPECT_GT(precision, 0.85);
  EXPECT_GT(recall, 0.6);
}

TEST(Camera, WithoutAnyNumbersTheLightIsGivenInTheCamerasHeadingAndFollowsAThickCloud) {
  DemoOptions options = SmallDemo();
  options.depth = DemoOptions::Depth::kNone;
  DemoRun run(options, [](Rig& rig) {
    rig.site.reset();
    rig.intrinsics.reset();
    rig.pose = {};
  });
  run.Run(3 * kLearningFrames);
  EXPECT_EQ(run.estimate().pose.heading_deg, 0);
  const SkyAngles& sun = run.truth().sun_direction;
  EXPECT_GT(DirectionInWorld(run.estimate().sun_direction.value())
                .dot(DirectionInWorld({sun.azimuth_deg - run.truth().pose.heading_deg, sun.elevation_deg})),
            std::cos(Radians(8)));
  EXPECT_LT(run.Error(), 0.3F);
  EXPECT_TRUE(run.Warns(Warning::Kind::kNoPlaceOrTime));
  EXPECT_LT((run.estimate().shadow.value() / run.truth().shadow - 1).abs().maxCoeff(), 0.2F);
  run.now.walkers = 0;
  for (int i = 0; i < 25; ++i) {
    run.now.sun_gain *= 0.92F;
    run.Run(1);
  }
  EXPECT_LT((run.estimate().shadow.value() / run.truth().shadow - 1).abs().maxCoeff(), 0.2F);
}

TEST(Camera, IgnoredPixelsHoldNoShadows) {
  const cv::Rect left_half(0, 0, 160, 240);
  DemoRun run(SmallDemo(), [&](Rig& rig) {
    rig.ignore = cv::Mat1b(rig.size, 0);
    rig.ignore(left_half) = 255;
  });
  int true_pixels = 0;
  for (int i = 0; i < kLearningFrames; ++i) {
    run.Run(1);
    EXPECT_EQ(cv::countNonZero(run.estimator().ShadowMask()(left_half)), 0);
    true_pixels += cv::countNonZero(run.truth().moving_shadow(left_half));
  }
  EXPECT_GT(true_pixels, 1000);
}

bool IsSound(const Estimate& estimate) {
  const auto sound = [](const Rgb& rgb) { return rgb.allFinite() && (rgb >= 0).all(); };
  const SunAndSky light = estimate.light.value_or(SunAndSky());
  const SkyShape shape = estimate.sky_shape.value_or(SkyShape());
  const float confidence = estimate.confidence.value_or(0);
  return sound(light.sun) && sound(light.sky) && sound(estimate.shadow.value_or(Rgb::Zero())) &&
         sound(estimate.ground_radiance.value_or(Rgb::Zero())) &&
         sound(shape.aureole + shape.horizon + shape.corona) && confidence >= 0 && confidence <= 1 &&
         std::isfinite(estimate.pose.heading_deg.value_or(0)) &&
         std::isfinite(estimate.sun_direction.value_or(SkyAngles()).azimuth_deg);
}

/// One of the things that a camera, a cable or a clock can do to a frame.
void Spoil(int fault, const Frame& earlier, Frame& frame) {
  const cv::Size size = frame.left.size();
  switch (fault) {
    case 0:
      frame.left = cv::Mat3b(size, cv::Vec3b::all(0));
      break;
    case 1:
      frame.left = cv::Mat3b(frame.left * 40);
      break;
    case 2:
      frame.left = cv::Mat3b(frame.left / 12);
      break;
    case 3:
      frame.left = cv::Mat3b(frame.left.mul(cv::Scalar(0, 1, 0)));
      break;
    case 4:
      frame.left = earlier.left;
      break;
    case 5:
      frame.disparity = DisparityMap(size, 0);
      break;
    case 6:
      frame.disparity = DisparityMap(size, 65535);
      break;
    case 7:
      frame.disparity = DisparityMap();
      break;
    case 8:
      frame.captured = earlier.captured;
      break;
    case 9:
      frame.captured.utc.reset();
      break;
    case 10:
      frame.captured.utc = frame.captured.utc.value() + std::chrono::minutes(735);
      break;  // Sunset.
    default:
      break;
  }
}

TEST(Camera, NoInputYieldsUnsoundLight) {
  DemoOptions options = SmallDemo();
  options.size = {161, 119};
  DemoSource demo(options);
  std::vector<Frame> frames(36);
  std::ranges::generate(frames, [&] { return demo.Next(); });
  EXPECT_TRUE(rc::check([&] {
    Rig rig = demo.rig();
    rig.site =
        *rc::gen::element(options.site, options.site, Site{90, 0, 0}, Site{-90, 180, 0}, Site{0, -180, 0});
    if (*rc::gen::arbitrary<bool>()) rig.pose = {};
    const bool has_depth = *rc::gen::arbitrary<bool>();
    if (!has_depth) rig.baseline_m.reset();
    Estimator estimator(rig);
    int fault = -1;
    for (size_t i = 0; i < frames.size(); ++i) {
      if (i % 4 == 0) fault = *rc::gen::resize(100, rc::gen::inRange(i < 16 ? -30 : -3, 11));
      Frame frame = frames[i];
      Spoil(fault, frames[0], frame);
      if (!has_depth) frame.disparity = DisparityMap();
      RC_ASSERT(IsSound(estimator.Process(frame)));
    }
    RC_ASSERT(estimator.Maps().sunlit.size() == rig.size && estimator.Inspect().shadows.size() == rig.size);
  }));
}

}  // namespace
}  // namespace gnomon
