#include "tests/estimation/demo_run.h"

// Both clocks run together, as a live camera's do, and hours pass in frames that are far apart. At the demo's
// site and date the sun rises at 02:30 UTC, is highest at 11:20 and sets at 20:10.

namespace gnomon {
namespace {

DemoOptions DayFrom(int hour, int minute) {
  DemoOptions options = SmallDemo();
  options.start = std::chrono::floor<std::chrono::days>(options.start) + std::chrono::hours(hour) +
                  std::chrono::minutes(minute);
  options.size = {480, 360};  // Any smaller, and far shadows have no umbra.
  options.balanced_at_start = false;
  options.conditions.auto_exposure = true;
  return options;
}

/// Once walkers have crossed the square again.
float ErrorOnceSettled(DemoRun& run) {
  run.Run(3 * kLearningFrames, 1);
  return run.Run(10, 1);
}

TEST(Days, ColourFromDawnIsRenewedAsTheSunClimbs) {
  DemoRun run(DayFrom(3, 40));
  run.Run(kLearningFrames);
  run.Run(140, 120);
  EXPECT_LT(ErrorOnceSettled(run), kPromisedError);
  EXPECT_EQ(run.estimate().status, LightStatus::kMeasured);
  EXPECT_TRUE(run.estimate().warnings.empty());
}

TEST(Days, TenMinutesWithNoMovers) {
  DemoRun run(DayFrom(8, 30));
  run.Run(kLearningFrames);
  const float confidence = run.estimate().confidence.value();
  run.now.walkers = 0;
  EXPECT_LT(run.Run(100, 6), kPromisedError);
  EXPECT_EQ(run.estimate().status, LightStatus::kTracked);
  EXPECT_LT(run.estimate().confidence.value(), confidence);
}

TEST(Days, SunTravelsForHoursWithNoMovers) {
  DemoRun run(DayFrom(8, 30));
  run.Run(kLearningFrames);
  run.now.walkers = 0;
  EXPECT_LT(run.Run(150, 90), 0.13F);
  run.now.walkers = 6;
  EXPECT_LT(ErrorOnceSettled(run), kPromisedError);
}

TEST(Days, FloodlitDuskAndNightTeachNothing) {
  DemoOptions options = DayFrom(14, 0);
  options.conditions.floodlight = 0.01F;
  DemoRun run(options, [](Rig& rig) { rig.pose.heading_deg.reset(); });
  run.Run(kLearningFrames);
  const auto run_and_check_sun = [&](int frames, double step_s) {
    for (int i = 0; i < frames; ++i) {
      run.Run(1, step_s);
      ASSERT_NEAR(TurnBetween(run.estimate().pose.heading_deg.value(), run.truth().pose.heading_deg), 0, 3);
      ASSERT_NEAR(run.estimate().sun_direction.value().elevation_deg, run.truth().sun_direction.elevation_deg,
                  0.1);
      if (run.truth().sun_direction.elevation_deg > -0.5) continue;
      ASSERT_EQ(run.estimate().status, LightStatus::kNight);
      ASSERT_TRUE((run.estimate().light.value().sun == 0).all());
    }
  };
  run_and_check_sun(135, 180);
  EXPECT_EQ(run.estimate().status, LightStatus::kNight);
  run_and_check_sun(30, 660);
  run_and_check_sun(60, 180);
  run.now.floodlight = 0;
  run_and_check_sun(60, 180);
  EXPECT_LT(ErrorOnceSettled(run), kPromisedError);
  EXPECT_EQ(run.estimate().status, LightStatus::kMeasured);
}

TEST(Days, StartAtNightWaitsForTheDay) {
  DemoOptions options = DayFrom(1, 0);
  options.conditions.floodlight = 0.01F;
  DemoRun run(options);
  run.Run(kLearningFrames);
  EXPECT_EQ(run.estimate().status, LightStatus::kNight);
  EXPECT_EQ(cv::countNonZero(run.estimator().ShadowMask()), 0);
  run.now.floodlight = 0;
  run.Run(150, 180);
  EXPECT_LT(ErrorOnceSettled(run), kPromisedError);
}

class GroundTurns : public testing::TestWithParam<std::pair<float, int>> {};

TEST_P(GroundTurns, AndTheLightStaysRight) {
  const auto [factor, frames] = GetParam();
  DemoRun run(DayFrom(9, 0));
  run.Run(2 * kLearningFrames);
  for (int i = 1; i <= frames; ++i) {
    run.now.ground_factor = std::pow(factor, static_cast<float>(i) / static_cast<float>(frames));
    run.Run(1, 30);
  }
  EXPECT_LT(ErrorOnceSettled(run), kPromisedError);
  run.now.ground_factor = 1;
  EXPECT_LT(ErrorOnceSettled(run), kPromisedError);
}

INSTANTIATE_TEST_SUITE_P(WetOrWhite, GroundTurns, testing::Values(std::pair(0.55F, 1), std::pair(2.6F, 40)));

TEST(Days, WhiteBalanceStepIsFollowedAtOnce) {
  DemoRun run(DayFrom(9, 0));
  run.Run(kLearningFrames);
  run.now.white_balance = {1.3F, 1, 0.75F};
  EXPECT_LT(run.Run(30, 10), kPromisedError);
}

TEST(Days, SlopeIsKnownFromTheRigsPitch) {
  DemoOptions options = DayFrom(9, 0);
  options.ground_slope_deg = 7;
  DemoRun run(options);
  run.Run(kLearningFrames);
  run.Run(40, 60);
  EXPECT_LT(ErrorOnceSettled(run), 0.08F);
  EXPECT_GT(run.estimator().Maps().ground_normal_in_world.dot(run.truth().ground_normal_in_world),
            std::cos(Radians(0.5)));
  EXPECT_TRUE(run.estimate().warnings.empty());
}

}  // namespace
}  // namespace gnomon
