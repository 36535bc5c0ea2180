#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <Eigen/LU>

#include "estimation/daylight/sky.h"
#include "estimation/daylight/sun_position.h"

namespace gnomon {
namespace {

using std::chrono::hours;
using std::chrono::minutes;
using std::chrono::seconds;
using std::chrono::sys_days;
using std::chrono::year;

TEST(SunPosition, MatchesTheWorkedExampleOfTheSolarPositionAlgorithm) {
  // Reda and Andreas, NREL/TP-560-34302. Their thinner air (820 hPa) refracts 0.0038° less.
  const SkyAngles sun = SunPosition(39.742476, -105.1786, 1830.14,
                                    sys_days{year{2003} / 10 / 17} + hours{19} + minutes{30} + seconds{30});
  EXPECT_NEAR(sun.azimuth_deg, 194.34024, 0.002);
  EXPECT_NEAR(sun.elevation_deg, 90 - 50.11162 + 0.0038, 0.002);
}

TEST(SunPosition, CirclesThePoleAtTheEarthsTiltInMidsummer) {
  for (const int hour : {0, 7, 15}) {
    EXPECT_NEAR(SunPosition(90, 0, 0, sys_days{year{2026} / 6 / 21} + hours{hour}).elevation_deg,
                23.436 + 0.037, 0.01);
  }
}

TEST(SunPosition, IsTheSameOnBothSidesOfTheDateLine) {
  const auto time = sys_days{year{2030} / 2 / 1} + hours{1};
  EXPECT_NEAR(SunPosition(-17, 180, 0, time).azimuth_deg, SunPosition(-17, -180, 0, time).azimuth_deg, 1e-6);
}

TEST(Pose, FollowsTheDocumentedSigns) {
  EXPECT_TRUE(
      (WorldFromCamera({90, 0, 0, 0}) * Eigen::Vector3f::UnitZ()).isApprox(Eigen::Vector3f::UnitX(), 1e-5F));
  EXPECT_GT((WorldFromCamera({0, 10, 0, 0}) * Eigen::Vector3f::UnitZ()).z(), 0.17F);
  EXPECT_LT((WorldFromCamera({0, 0, 10, 0}) * Eigen::Vector3f::UnitX()).z(), -0.17F);
}

RC_GTEST_PROP(Pose, IsARotation, ()) {
  const auto angle = [](int limit) { return static_cast<double>(*rc::gen::inRange(-limit, limit)); };
  const Eigen::Matrix3f rotation = WorldFromCamera({angle(360), angle(90), angle(180), 0});
  RC_ASSERT(rotation.isUnitary(1e-5F) && rotation.determinant() > 0);
}

TEST(Sky, OfAnyShapeGivesItsIrradianceOnLevelGround) {
  const Rgb irradiance(0.3F, 0.5F, 0.9F);
  for (const double elevation_deg : {2.0, 35.0, 90.0}) {
    const Sky sky(irradiance, {Rgb(0.4F, 0.3F, 0.2F), Rgb::Constant(0.2F), Rgb(0.3F, 0.2F, 0)},
                  DirectionInWorld({200, elevation_deg}));
    constexpr int kDirections = 40000;
    Rgb sum = Rgb::Zero();
    for (int i = 0; i < kDirections; ++i) sum += sky.Radiance(CosineWeightedDirection(i, kDirections));
    EXPECT_LT((sum * kPi / kDirections / irradiance - 1).abs().maxCoeff(), 0.01F) << elevation_deg;
    EXPECT_TRUE(sky.Radiance(-Eigen::Vector3f::UnitZ()).isZero());
  }
}

TEST(Sun, RadianceIsIrradianceOverTheSolidAngleOfItsDisc) {
  EXPECT_NEAR(SunRadiance(Rgb::Ones())[0] * std::numbers::pi * std::pow(Radians(0.265), 2), 1, 1e-4);
}

}  // namespace
}  // namespace gnomon
