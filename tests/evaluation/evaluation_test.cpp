// The quick part of gnomon-evaluate.

#include <gtest/gtest.h>

#include "estimation/numbers.h"
#include "tests/evaluation/days.h"
#include "tests/evaluation/random_scenes.h"

namespace gnomon::evaluation {
namespace {

TEST(RandomScenes, NoOvercastSceneGetsASunAndMostSunnyOnesDo) {
  constexpr int kScenes = 4;
  const std::array<simulation::Filming, 4> filmings = {
      {{true, true, false}, {false, true, true}, {true, false, true}, {false, false, true}}};
  std::array<SceneScore, filmings.size()> totals;
  std::vector<float> errors_with_depth;
  for (std::uint64_t seed = 0; errors_with_depth.size() < kScenes; ++seed) {
    const simulation::RandomScene scene(seed, {320, 240});
    if (!scene.is_open()) continue;
    const std::vector<SceneScore> scores = Evaluate(scene, filmings, 4);
    for (size_t i = 0; i < scores.size(); ++i) {
      totals[i].right += scores[i].right / kScenes;
      totals[i].wrong += scores[i].wrong > 0.05F ? 1.0F : 0.0F;
      totals[i].shadows += scores[i].shadows;
      totals[i].movers += scores[i].movers;
    }
    errors_with_depth.push_back(scores[0].shadow_error.value_or(1));
  }
  for (size_t i = 0; i < totals.size(); ++i) {
    EXPECT_GT(totals[i].right, 0.45F) << i;
    EXPECT_LE(totals[i].wrong, filmings[i].sunny ? 1 : 0) << i;  // One road is flooded, and shows no shadow.
    EXPECT_GT(totals[i].movers.F(), 0.8) << i;
    EXPECT_GT(filmings[i].sunny ? totals[i].shadows.F() : 1, 0.7) << i;
  }
  std::ranges::sort(errors_with_depth);
  EXPECT_LT(errors_with_depth[kScenes / 2], 0.2F);
}

TEST(RandomScenes, DarknessBesideVehiclesIsNoSunWithDepth) {
  const std::array overcast{simulation::Filming{.sunny = false}};
  for (const std::uint64_t seed : {1008U, 1010U}) {
    const simulation::RandomScene scene(seed, {320, 240});
    ASSERT_TRUE(scene.has_vehicles());
    const SceneScore score = Evaluate(scene, overcast, 4)[0];
    EXPECT_EQ(score.wrong, 0) << seed;
    EXPECT_GT(score.right, 0.5F) << seed;
  }
}

TEST(FrameRate, HardlyChangesTheError) {
  // With depth, which pixels happen to vote moves the error by about a point at any one rate.
  for (const auto& [depth, most_spread] :
       {std::pair(DemoOptions::Depth::kNone, 0.01F), std::pair(DemoOptions::Depth::kDisparity, 0.02F)}) {
    std::vector<float> errors;
    for (const double fps : {10, 30, 60}) {
      DemoOptions options;
      options.depth = depth;
      options.fps = fps;
      EvaluateDemo(options, 10, 1, [&](int /*period*/, const PeriodScore& score) {
        errors.push_back(score.median_error.value());
      });
    }
    EXPECT_LT(std::ranges::max(errors) - std::ranges::min(errors), most_spread);
  }
}

TEST(WholeDay, HasTheRightWeatherAndLightOnceTheSunIsUp) {
  std::vector<float> hourly_errors;
  EvaluateDemo(WholeDay({320, 240}, 1.0 / 60), 3600, 24, [&](int hour, const PeriodScore& score) {
    if (score.sun_elevation_deg < 20) return;
    EXPECT_LT(score.wrong, 0.1F) << hour;
    EXPECT_GT(score.lit, 0.9F) << hour;
    hourly_errors.push_back(score.median_error.value());
  });
  ASSERT_EQ(hourly_errors.size(), 12);
  // At one frame a minute, a cloud can leave the light off for the half hour in which nobody comes.
  EXPECT_LE(std::ranges::count_if(hourly_errors, [](float error) { return error > 0.25F; }), 2);
  EXPECT_LT(std::ranges::max(hourly_errors), 0.6F);
  EXPECT_LT(Median(hourly_errors), 0.09F);
}

}  // namespace
}  // namespace gnomon::evaluation
