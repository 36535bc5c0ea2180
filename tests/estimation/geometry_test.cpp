#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <opencv2/core.hpp>

#include "estimation/geometry/ground_finder.h"
#include "estimation/illumination/ambient_terms.h"

namespace gnomon {
namespace {

constexpr Intrinsics kLens{160, 160, 159.5, 119.5};
constexpr double kBaselineM = 0.5;
const cv::Size kPictureSize(320, 240);

/// The ground, and across it a wall `wall_m` ahead that is `height_m` high.
cv::Mat1f DisparityOf(const GroundCamera& view, float wall_m, float height_m) {
  cv::Mat1f disparity_px(kPictureSize);
  for (cv::Point pixel; pixel.y < kPictureSize.height; ++pixel.y) {
    for (pixel.x = 0; pixel.x < kPictureSize.width; ++pixel.x) {
      const float wall_px = view.depth_disparity() * view.Ray(pixel).y() / wall_m;
      const bool on_wall = view.PointAt(pixel, wall_px).z() < height_m;
      disparity_px(pixel) = std::max({view.GroundDisparity(pixel), on_wall ? wall_px : 0, 0.0F});
    }
  }
  return disparity_px;
}

TEST(GroundFinder, FindsThePoseOverNoisyGroundBeforeAWall) {
  Rig rig;
  rig.intrinsics = kLens;
  rig.baseline_m = kBaselineM;
  EXPECT_TRUE(rc::check([&] {
    const Pose pose{0, -*rc::gen::inRange(5, 45) * 1.0, *rc::gen::inRange(-15, 15) * 1.0,
                    *rc::gen::inRange(15, 50) / 10.0};
    cv::Mat1f noise(kPictureSize);
    cv::RNG(7).fill(noise, cv::RNG::NORMAL, 0, 0.15);
    const cv::Mat1f disparity_px(
        DisparityOf(GroundCamera(kLens, kBaselineM, LevelGroundUnder(pose)), 12, 30) + noise);
    const Pose found = PoseOver(GroundFinder(rig).Find(disparity_px, std::nullopt).value());
    RC_ASSERT(std::abs(found.pitch_deg - pose.pitch_deg) < 0.5 &&
              std::abs(found.roll_deg - pose.roll_deg) < 0.5);
    RC_ASSERT(std::abs(found.height_m / pose.height_m - 1) < 0.02);
  }));
  EXPECT_FALSE(GroundFinder(rig).Find(cv::Mat1f(kPictureSize, 9), std::nullopt))
      << "a wall alone is no ground";
}

class StillRays : public testing::Test {
 protected:
  /// At a point of the ground ahead, under a white wall of radiance 1 and an irradiance of pi.
  AmbientTerms AmbienceAt(float ahead_m, float wall_m, float height_m) {
    surfaces_.Survey(view_, DisparityOf(view_, wall_m, height_m), 1);
    dome_.AimAt(DirectionInWorld({180, 40}));
    const ResponseTable tone((Response()));
    const Background background(tone, grid_, cv::Mat3b(kPictureSize, cv::Vec3b::all(255)), {});
    StillAmbientTerms ambience(grid_, surfaces_, dome_);
    ambience.Advance(0);
    return ambience
        .At(CellAt(ahead_m), view_, background, {Rgb::Constant(kPi), Rgb::Constant(0.2F)}, Rgb::Ones())
        .value();
  }

  cv::Point CellAt(float ahead_m) const {
    const Eigen::Vector3f projected = view_.Homogeneous(Eigen::Vector3f(0, ahead_m, 0) - view_.eye());
    return grid_.CellOf(cv::Point2f(projected.x(), projected.y()) / projected.z());
  }

  Grid grid_{kPictureSize};
  GroundCamera view_{kLens, kBaselineM, LevelGroundUnder({0, 0, 0, 3})};
  Surfaces surfaces_{grid_, {}};
  SkyQuadrature dome_;
};

TEST_F(StillRays, OpenPlaneSeesTheWholeSky) {
  const AmbientTerms open = AmbienceAt(8, 1000, 0);
  EXPECT_TRUE(open.sky_visibility.isOnes());
  EXPECT_TRUE(open.bounce.isZero());
}

TEST_F(StillRays, PointBesideALongWallSeesWhatItsAngleLeaves) {
  for (const float gap_m : {0.6F, 3.0F}) {
    const float hidden = (1 - gap_m / std::hypot(gap_m, 4.0F)) / 2;
    const AmbientTerms beside = AmbienceAt(10 - gap_m, 10, 4);
    EXPECT_NEAR(beside.sky_visibility[0], 1 - hidden, 0.05) << gap_m;
    EXPECT_NEAR(beside.bounce[1], hidden, 0.05) << gap_m;
  }
}

TEST_F(StillRays, WallFacesTheCameraAndHidesASunBehindIt) {
  surfaces_.Survey(view_, DisparityOf(view_, 10, 4), 1);
  EXPECT_LT(surfaces_({80, 62}).normal.y(), -0.99F);
  surfaces_.TraceSun(view_, DirectionInWorld({0, 60}), 1);
  EXPECT_TRUE(surfaces_(CellAt(8.5F)).sun_hidden);
  EXPECT_FALSE(surfaces_(CellAt(7)).sun_hidden);
}

TEST_F(StillRays, BallHidesItsFormFactorOfAUniformSky) {
  dome_.AimAt(DirectionInWorld({90, 45}));
  const Casters casters{{}, {{{1, 5, 1}, 0.5F, Rgb::Zero()}}};
  CasterAmbientTerms ambience(dome_);
  ambience.Load(casters, view_, {}, Rgb::Zero());
  const CasterAmbientTerms::Effect effect = ambience.At({0, 5, 0}, {});
  EXPECT_NEAR(1 - effect.ambience.sky_visibility[0], 0.25 / 2 * std::sqrt(0.5), 0.005);
  EXPECT_LT(effect.ambience.sky_visibility[3], 0.1F) << "it covers the corona";
  EXPECT_NEAR(effect.sun_clearance_m, -0.5, 0.01);
}

}  // namespace
}  // namespace gnomon
