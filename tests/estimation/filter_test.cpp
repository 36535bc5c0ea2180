#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "estimation/illumination/measurements/priors.h"
#include "estimation/illumination/measurements/share_reading.h"
#include "estimation/illumination/weather.h"

namespace gnomon {
namespace {

constexpr Seconds kTick{0.1};

Measurement ShareOf(float share, float deviation, std::optional<Seconds> correlation_time = Seconds(1)) {
  return {RowsOf(Quantity::kSkyShare), Rgb::Constant(std::log(share)), Rgb::Constant(deviation),
          correlation_time};
}

float ShareIn(const IlluminationFilter& filter) { return std::exp(filter.Mean(Quantity::kSkyShare)[1]); }

TEST(Filter, IndependentErrorsAverageOut) {
  IlluminationFilter filter;
  for (int i = 0; i < 100; ++i) filter.Update(ShareOf(i % 2 == 0 ? 0.1F : 0.4F, 0.1F, std::nullopt), kTick);
  EXPECT_NEAR(ShareIn(filter), 0.2F, 1e-3);
  EXPECT_NEAR(filter.Deviation(Quantity::kSkyShare), 0.01F, 2e-4);
}

TEST(Filter, RepeatingAPersistentErrorAddsNoCertainty) {
  IlluminationFilter filter;
  for (int i = 0; i < 100; ++i) filter.Update(ShareOf(0.1F, 0.1F), kTick);
  EXPECT_NEAR(ShareIn(filter), 0.1F, 1e-4);
  EXPECT_NEAR(filter.Deviation(Quantity::kSkyShare), 0.1F, 1e-3);
}

RC_GTEST_PROP(Filter, PersistentMeasurementIsFollowedWithItsCorrelationTimeAtAnyRate, ()) {
  const int steps = *rc::gen::inRange(1, 200);
  IlluminationFilter filter;
  filter.Update(ShareOf(0.25F, 0.05F), kTick);
  for (int i = 0; i < steps; ++i) filter.Update(ShareOf(0.2F, 0.05F), Seconds(1.0 / steps));
  RC_ASSERT(std::abs(std::log(ShareIn(filter) / 0.2F) / std::log(0.25F / 0.2F) - std::exp(-1.0F)) < 0.01F);
}

TEST(Filter, ShadeCarriesAChangeButNotTheShareItself) {
  IlluminationFilter filter;
  const auto shade_says = [&](float share) {
    const Measurement shade{ShareAsSeenWith(Quantity::kShadeBias), Rgb::Constant(std::log(share)),
                            Rgb::Constant(0.005F)};
    filter.Predict(kTick);
    filter.Loosen(RowsOf(Quantity::kSkyShare), filter.Surprise(shade));
    filter.Update(shade, kTick);
  };
  shade_says(kFilter.usual_sky_share);
  EXPECT_GT(filter.Deviation(Quantity::kSkyShare), 1);
  filter.Update(ShareOf(0.1F, 0.02F), kTick);
  shade_says(kFilter.usual_sky_share);
  EXPECT_NEAR(ShareIn(filter), 0.1F, 1e-3);
  shade_says(3 * kFilter.usual_sky_share);
  EXPECT_NEAR(ShareIn(filter), 0.3F, 3e-3);
}

TEST(Filter, UnmeasuredShareIsUnknownAfterSomeHours) {
  IlluminationFilter filter;
  filter.Update(ShareOf(0.2F, 0.02F), kTick);
  filter.Predict(std::chrono::minutes(10));
  EXPECT_LT(filter.Deviation(Quantity::kSkyShare), kFilter.most_share_deviation_log);
  filter.Predict(std::chrono::hours(6));
  EXPECT_GT(filter.Deviation(Quantity::kSkyShare), kFilter.most_share_deviation_log);
}

TEST(Priors, ColourIsSetAtOnceRenewedByAHigherSunAndKeptUnderACloud) {
  IlluminationFilter filter;
  const auto blueness_after = [&](float ground_blueness_log, float share, double elevation_deg) {
    filter.Predict(kTick);
    filter.Update({RowsOf(Quantity::kIrradiance) + RowsOf(Quantity::kAlbedoGain),
                   {0, 0, ground_blueness_log},
                   Rgb::Constant(1e-3F)},
                  kTick);
    filter.Update(NeutralDaylight(Rgb::Constant(share), elevation_deg, 1), kTick);
    return filter.Mean(Quantity::kIrradiance)[2] - filter.Mean(Quantity::kIrradiance)[1];
  };
  EXPECT_NEAR(blueness_after(-0.5F, 0.2F, 8), 0, 0.005);
  EXPECT_NEAR(blueness_after(-0.2F, 0.2F, 45), 0, 0.005);
  EXPECT_NEAR(blueness_after(0.1F, 0.9F, 45), 0.3F, 0.005);
}

Verdict After(WeatherPool& pool, float log_odds, int ticks, float change_log = 0) {
  for (int i = 0; i < ticks; ++i) pool.Add({log_odds, 1}, kTick, change_log);
  return pool.verdict();
}

TEST(WeatherPool, WeakEvidenceNeverAddsUpToAVerdict) {
  WeatherPool pool;
  EXPECT_EQ(After(pool, 0.6F, 3000), Verdict::kOpen);
  EXPECT_TRUE(pool.Contests(true));
}

TEST(WeatherPool, OneFrameDecidesNothingButASecondOfThemDoes) {
  WeatherPool sunny;
  WeatherPool dull;
  EXPECT_EQ(After(sunny, 4, 1), Verdict::kOpen);
  EXPECT_EQ(After(sunny, 4, 9), Verdict::kSun);
  EXPECT_EQ(After(dull, -2.5F, 10), Verdict::kNoSun);
}

TEST(WeatherPool, SunGoesOnlyWithAChangeOfThePicture) {
  WeatherPool unchanged;
  After(unchanged, 4, 100);
  WeatherPool clouded = unchanged;
  EXPECT_EQ(After(unchanged, -4, 600), Verdict::kOpen);
  EXPECT_FALSE(unchanged.Contests(true));
  After(clouded, 0, 10, 0.12F);
  EXPECT_EQ(After(clouded, -4, 20), Verdict::kNoSun);
}

TEST(PictureChange, CountsACloudButNeitherJitterNorHuntingExposure) {
  PictureChange change;
  for (int i = 0; i < 100; ++i)
    change.Follow(i == 0 ? 0.0F : i % 2 == 0 ? 0.15F : -0.15F, true, 0.02F * ToFloat(i % 3), 0, kTick);
  EXPECT_EQ(change.total_log(), 0);
  for (int i = 0; i < 50; ++i) change.Follow(-Ramp(ToFloat(i), 0, 20), true, 0, 0, kTick);
  EXPECT_NEAR(change.total_log(), 1 - kWeather.ignored_change_log, 0.01);
}

}  // namespace
}  // namespace gnomon
