#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <opencv2/core.hpp>

#include "estimation/geometry/ground_finder.h"
#include "tests/estimation/painted_scene.h"

namespace gnomon {
namespace {

TEST(GroundFinder, FindsThePoseOverNoisyGroundBeforeAWall) {
  const Rig rig = PaintedScene().StatedRig();
  EXPECT_TRUE(rc::check([&] {
    const Pose pose{0, -*rc::gen::inRange(5, 45) * 1.0, *rc::gen::inRange(-15, 15) * 1.0,
                    *rc::gen::inRange(15, 50) / 10.0};
    cv::Mat1f noise(PaintedScene::kSize);
    cv::RNG(7).fill(noise, cv::RNG::NORMAL, 0, 0.15);
    const PaintedScene painted{
        .camera = {PaintedScene::kLens, PaintedScene::kBaselineM, LevelGroundUnder(pose)},
        .wall_m = 12,
        .wall_height_m = 30};
    const cv::Mat1f disparity_px(painted.DisparityPx() + noise);
    const Pose found = PoseOver(GroundFinder(rig).Find(disparity_px, std::nullopt).value());
    RC_ASSERT(std::abs(found.pitch_deg - pose.pitch_deg) < 0.5 &&
              std::abs(found.roll_deg - pose.roll_deg) < 0.5);
    RC_ASSERT(std::abs(found.height_m / pose.height_m - 1) < 0.02);
  }));
  EXPECT_FALSE(GroundFinder(rig).Find(cv::Mat1f(PaintedScene::kSize, 9), std::nullopt))
      << "a wall alone is no ground";
}

TEST(PoseEstimator, PoseThatATiltRefutedDoesNotComeBackWithTheNextView) {
  Rig rig = PaintedScene().StatedRig();
  rig.pose = {.heading_deg = 0, .pitch_deg = -10, .roll_deg = 0, .height_m = 3};
  std::optional<PoseEstimator> before;
  for (const double pitch_deg : {-10, -20, -20}) {
    PoseEstimator next(rig);
    if (before) next.Succeed(*before);
    next.Update(PaintedScene{
        .camera = {PaintedScene::kLens, PaintedScene::kBaselineM, LevelGroundUnder({0, pitch_deg, 0, 3})}}
                    .DisparityPx());
    EXPECT_NEAR(next.pose().pitch_deg.value(), pitch_deg, 0.2);
    before = next;
  }
}

class StillRays : public testing::Test {
 protected:
  /// At a point of the ground ahead, under a white wall of radiance 1 and an irradiance of pi.
  AmbientTerms AmbientAt(float ahead_m, float wall_m, float height_m) {
    painted_ = {.wall_m = wall_m, .wall_height_m = height_m, .sun = DirectionInWorld({180, 40})};
    scene_ = painted_.Surveyed();
    StillAmbientTerms ambient(scene_->grid);
    ambient.Advance({}, Seconds(0.1));
    return ambient
        .At(painted_.CellAt(ahead_m), Around({Rgb::Constant(kPi), Rgb::Constant(0.2F)}, Rgb::Ones()))
        .value();
  }

  Surroundings Around(const GroundLight& light, const Rgb& ground_radiance) const {
    return {painted_.camera, scene_->surfaces, white_, scene_->sky_quadrature, light, ground_radiance};
  }

  PaintedScene painted_{.sun = DirectionInWorld({0, 60})};
  std::unique_ptr<SceneState> scene_ = painted_.Surveyed();
  Background white_{
      scene_->background.response(), scene_->grid, cv::Mat3b(PaintedScene::kSize, cv::Vec3b::all(255)), {}};
};

TEST_F(StillRays, OpenPlaneSeesTheWholeSky) {
  const AmbientTerms open = AmbientAt(8, 1000, 0);
  EXPECT_TRUE(open.sky_visibility.isOnes());
  EXPECT_TRUE(open.bounce.isZero());
}

TEST_F(StillRays, PointBesideALongWallSeesWhatItsAngleLeaves) {
  for (const float gap_m : {0.6F, 3.0F}) {
    const float hidden = (1 - gap_m / std::hypot(gap_m, 4.0F)) / 2;
    const AmbientTerms beside = AmbientAt(10 - gap_m, 10, 4);
    EXPECT_NEAR(beside.sky_visibility[0], 1 - hidden, 0.05) << gap_m;
    EXPECT_NEAR(beside.bounce[1], hidden, 0.05) << gap_m;
  }
}

TEST_F(StillRays, WallFacesTheCameraAndHidesASunBehindIt) {
  EXPECT_LT(scene_->surfaces({80, 62}).normal.y(), -0.99F);
  EXPECT_TRUE(scene_->surfaces(painted_.CellAt(8.5F)).sun_hidden);
  EXPECT_FALSE(scene_->surfaces(painted_.CellAt(7)).sun_hidden);
}

TEST_F(StillRays, BallHidesItsFormFactorOfAUniformSky) {
  scene_->sky_quadrature.AimAt(DirectionInWorld({90, 45}));
  const Casters casters{{}, {{{1, 5, 1}, 0.5F, Rgb::Zero()}}};
  CasterAmbientTerms ambient(casters, Around({}, Rgb::Zero()));
  const CasterAmbientTerms::Effect effect = ambient.At({0, 5, 0}, {});
  EXPECT_NEAR(1 - effect.ambient.sky_visibility[0], 0.25 / 2 * std::sqrt(0.5), 0.005);
  EXPECT_LT(effect.ambient.sky_visibility[3], 0.1F) << "it covers the corona";
  EXPECT_NEAR(effect.sun_clearance_m, -0.5, 0.01);
}

}  // namespace
}  // namespace gnomon
