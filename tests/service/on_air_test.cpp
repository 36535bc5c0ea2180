#include "service/server/publishing/on_air.h"

#include <gtest/gtest.h>

#include "service/server/publishing/subscription.h"
#include "tests/service/support/samples.h"

namespace gnomon {
namespace {

using namespace std::chrono_literals;

float SunGain(const Estimate& estimate) { return estimate.light.value().sun[1] / 4; }

TEST(Smoothing, FollowsAStepByItsTimeConstantAtAnyFrameRate) {
  for (const std::chrono::milliseconds step : {10ms, 100ms, 1000ms}) {
    LightSmoother smoother(2s);
    Estimate smoothed = smoother.Smooth(SunnyEstimate(1));
    for (auto now = step; now <= 2s; now += step) smoothed = smoother.Smooth(SunnyEstimate(0, now));
    EXPECT_NEAR(SunGain(smoothed), std::exp(-1), 1e-4);
  }
}

TEST(Smoothing, KeepsTheShadowTrueToTheSmoothedLight) {
  LightSmoother smoother(2s);
  smoother.Smooth(SunnyEstimate(1));
  const Estimate smoothed = smoother.Smooth(SunnyEstimate(0, 1s));
  const SunAndSky light = smoothed.light.value();
  EXPECT_TRUE(smoothed.shadow.value().isApprox(light.sky / light.OnLevelGround(0.5F), 1e-5F));
}

TEST(LightHold, KeepsTheErrorBarsOfTheHeldLightAndFadesThem) {
  LightHold hold;
  const auto given_at = [&](std::chrono::seconds now, float factor) {
    Estimate estimate = SunnyEstimate(1, now);
    estimate.uncertainty = {factor, factor};
    hold.Apply(estimate);
    return estimate.uncertainty.value().strength;
  };
  given_at(0s, 1.2F);
  hold.Hold();
  EXPECT_EQ(given_at(1s, 2), 1.2F);
  hold.Release(2s);
  given_at(2s, 2);
  EXPECT_FLOAT_EQ(given_at(3s, 2), 1.6F);
}

TEST(LightHold, BridgesAGapInTheLightButNotForLong) {
  const auto has_light_after = [](std::chrono::seconds gap) {
    LightHold hold;
    Estimate estimate = SunnyEstimate();
    hold.Apply(estimate);
    hold.Bridge();
    for (auto now = 1s; now <= gap; ++now) {
      estimate = {};
      estimate.moment.elapsed = now;
      hold.Apply(estimate);
    }
    return estimate.light.has_value();
  };
  EXPECT_TRUE(has_light_after(29s));
  EXPECT_FALSE(has_light_after(35s));
}

TEST(Smoothing, InventsNoLightAndSurvivesTimeThatRepeatsOrRunsBack) {
  LightSmoother smoother(2s);
  smoother.Smooth(SunnyEstimate(1, 5s));
  EXPECT_FLOAT_EQ(SunGain(smoother.Smooth(SunnyEstimate(0, 5s))), 1);
  EXPECT_NEAR(SunGain(smoother.Smooth(SunnyEstimate(0, 3s))), std::exp(-1), 1e-4);
  EXPECT_FALSE(smoother.Smooth(Estimate()).light);
  EXPECT_FLOAT_EQ(SunGain(smoother.Smooth(SunnyEstimate(2, 1s))), 2);
}

class Holding : public ::testing::Test {
 protected:
  /// The gain that is given out when `gain` is measured.
  float Given(float gain, std::chrono::milliseconds elapsed) {
    Estimate estimate = SunnyEstimate(gain, elapsed);
    is_held_ = hold_.Apply(estimate);
    return SunGain(estimate);
  }

  LightHold hold_;
  bool is_held_ = false;
};

TEST_F(Holding, NeedsALight) {
  EXPECT_FALSE(hold_.Hold());
  Estimate waiting;
  hold_.Apply(waiting);
  EXPECT_FALSE(hold_.Hold());
}

TEST_F(Holding, FreezesTheLightAndFadesBackEvenly) {
  Given(1, 0s);
  ASSERT_TRUE(hold_.Hold());
  EXPECT_FLOAT_EQ(Given(0, 100s), 1);
  EXPECT_TRUE(is_held_);
  hold_.Release(4s);
  EXPECT_FLOAT_EQ(Given(0, 101s), 1);
  EXPECT_FLOAT_EQ(Given(0, 102s), 0.75F);
  EXPECT_TRUE(is_held_);
  EXPECT_FLOAT_EQ(Given(0, 105s), 0);
  EXPECT_FALSE(is_held_);
}

TEST_F(Holding, ASecondReleaseOrHoldDuringAFadeCausesNoJump) {
  Given(1, 0s);
  hold_.Hold();
  hold_.Release(4s);
  Given(0, 1s);
  EXPECT_FLOAT_EQ(Given(0, 3s), 0.5F);
  hold_.Release(10s);
  EXPECT_FLOAT_EQ(Given(0, 4s), 0.5F);
  EXPECT_FLOAT_EQ(Given(0, 9s), 0.25F);
  hold_.Hold();
  EXPECT_FLOAT_EQ(Given(3, 60s), 0.25F);
}

TEST_F(Holding, TheSunFadesTheShortWayRoundNorth) {
  const auto azimuth_given = [&](double measured, std::chrono::milliseconds elapsed) {
    Estimate estimate = SunnyEstimate(1, elapsed);
    estimate.sun_direction = {measured, 30};
    hold_.Apply(estimate);
    return estimate.sun_direction.value().azimuth_deg;
  };
  azimuth_given(350, 0s);
  hold_.Hold();
  EXPECT_EQ(azimuth_given(30, 1s), 350);
  hold_.Release(2s);
  azimuth_given(30, 2s);
  EXPECT_NEAR(azimuth_given(30, 3s), 10, 1e-4);
}

TEST(RateGate, GivesTheAskedRateDespiteJitter) {
  for (const int frame_ms : {33, 40, 100}) {
    RateGate gate(100ms);
    int admitted = 0;
    for (int frame = 0; frame * frame_ms < 10'000; ++frame) {
      const std::chrono::milliseconds arrival(frame * frame_ms + (frame % 2 == 0 ? 2 : -2));
      admitted += gate.Admits(std::chrono::steady_clock::time_point(arrival)) ? 1 : 0;
    }
    EXPECT_NEAR(admitted, 100, 1) << frame_ms;
  }
}

}  // namespace
}  // namespace gnomon
