#include "simulation/demo/demo_source.h"

#include <gtest/gtest.h>

#include <opencv2/imgproc.hpp>

#include "estimation/daylight/sun_position.h"

namespace gnomon {
namespace {

using namespace std::chrono_literals;

DemoOptions SmallDemo() {
  DemoOptions options;
  options.size = {160, 120};
  return options;
}

DemoOptions CleanLinearDemo() {
  DemoOptions options = SmallDemo();
  options.noise = 0;
  options.response = {.curve = Response::Curve::kGamma, .gamma = 1};
  return options;
}

TEST(DemoSource, AFrameDependsOnlyOnItsMomentAndConditions) {
  DemoSource played(SmallDemo());
  DemoConditions other;
  other.floodlight = 0.01F;
  other.wet_patches = 0.5F;
  other.pose.heading_deg = 30;
  played.Render({1h, SmallDemo().start + 13h}, other);
  const Frame late = played.Next();

  const Frame fresh = DemoSource(SmallDemo()).Render(late.captured, {});
  EXPECT_EQ(cv::norm(late.left, fresh.left, cv::NORM_INF), 0);
  EXPECT_EQ(cv::norm(late.disparity, fresh.disparity, cv::NORM_INF), 0);
}

TEST(DemoSource, KeepsItsRateCalendarAndLength) {
  DemoOptions options = SmallDemo();
  options.fps = 10;
  options.calendar_speed = 600;
  options.frame_count = 2;
  options.depth = DemoOptions::Depth::kNone;
  DemoSource demo(options);
  demo.Read({});
  const Frame frame = std::get<Frame>(demo.Read({}));
  EXPECT_EQ(frame.index, 1);
  EXPECT_EQ(frame.captured.elapsed, 100ms);
  EXPECT_EQ(frame.captured.utc, options.start + 1min);
  EXPECT_TRUE(frame.right.empty() && frame.disparity.empty() && !demo.rig().baseline_m);
  const Site& site = options.site;
  EXPECT_NEAR(
      demo.truth().sun_direction.azimuth_deg,
      SunPosition(site.latitude_deg, site.longitude_deg, site.altitude_m, options.start + 1min).azimuth_deg,
      0.01);
  EXPECT_TRUE(std::holds_alternative<EndOfSource>(demo.Read({})));
}

TEST(DemoSource, TheGreyCardShowsTheTrueLightInCameraUnits) {
  DemoOptions options = CleanLinearDemo();
  options.grey_card = true;
  DemoSource demo(options);
  const ReferencePatch card = demo.rig().reference_patch.value_or(ReferencePatch{});
  ASSERT_GT(card.region.area(), 20);

  DemoConditions tinted;
  tinted.white_balance = {1.3F, 1, 0.8F};
  tinted.exposure_gain = 2;
  DemoConditions overcast;
  overcast.sun_gain = 0;
  overcast.auto_exposure = true;
  for (DemoConditions conditions : {DemoConditions{}, tinted, overcast}) {
    conditions.walkers = 0;
    const cv::Scalar bgr = cv::mean(demo.Render({}, conditions).left(card.region)) / 255;
    const Rgb expected = demo.truth().light.OnLevelGround(DirectionInWorld(demo.truth().sun_direction).z()) *
                         card.albedo[1] / kPi;
    // The far buildings hide a little sky, and reflect a little sun.
    for (int channel = 0; channel < 3; ++channel) EXPECT_NEAR(bgr[2 - channel] / expected[channel], 1, 0.04);
  }
}

TEST(DemoSource, OpenGroundIsLitNeutrallyAtTheStart) {
  DemoSource demo(SmallDemo());
  demo.Next();
  const Rgb level = demo.truth().light.OnLevelGround(DirectionInWorld(demo.truth().sun_direction).z());
  EXPECT_NEAR(level.maxCoeff() / level.minCoeff(), 1, 1e-4);
  EXPECT_EQ(demo.truth().ground_albedo, demo.rig().ground_albedo);
}

TEST(DemoSource, TheShadowMaskMarksWhatWalkersDarken) {
  DemoSource demo(CleanLinearDemo());
  DemoConditions nobody;
  nobody.walkers = 0;
  cv::Mat1b empty;
  cv::Mat1b peopled;
  cv::extractChannel(demo.Render({}, nobody).left, empty, 1);
  cv::extractChannel(demo.Render({}, {}).left, peopled, 1);
  const DemoTruth& truth = demo.truth();
  cv::Mat1b near_walkers;
  cv::dilate(truth.movers, near_walkers, {});

  ASSERT_GT(cv::countNonZero(truth.moving_shadow), 50);
  EXPECT_EQ(cv::countNonZero(truth.moving_shadow & ~near_walkers & (peopled > 0.7 * empty)), 0);
  EXPECT_EQ(cv::countNonZero(~truth.moving_shadow & ~near_walkers & (peopled < 0.4 * empty)), 0);
}

TEST(DemoSource, DisparityLeadsToTheSamePointInTheRightPicture) {
  DemoOptions options = CleanLinearDemo();
  options.size = {320, 240};
  options.depth = DemoOptions::Depth::kRightPicture;
  DemoSource demo(options);
  const Frame frame = demo.Next();
  const auto error_with_offset = [&](float offset) {
    cv::Mat2f in_right(options.size);
    for (int y = 0; y < in_right.rows; ++y) {
      for (int x = 0; x < in_right.cols; ++x) {
        const float disparity = static_cast<float>(demo.truth().disparity(y, x)) / kDisparityUnitsPerPixel;
        in_right(y, x) = {static_cast<float>(x) - disparity - offset, static_cast<float>(y)};
      }
    }
    cv::Mat3b warped;
    cv::remap(frame.right, warped, in_right, {}, cv::INTER_LINEAR, cv::BORDER_REPLICATE);
    return cv::norm(warped, frame.left, cv::NORM_L1);
  };
  EXPECT_LT(error_with_offset(0), error_with_offset(0.25F));
  EXPECT_LT(error_with_offset(0), error_with_offset(-0.25F));
}

TEST(DemoSource, TheGroundLiesWhereTheSwayingPoseAndTheSlopeSay) {
  DemoOptions options = CleanLinearDemo();
  options.ground_slope_deg = 4;
  options.conditions.sway_deg = 0.5;
  options.conditions.pose.roll_deg = 3;
  DemoSource demo(options);
  const Frame frame = demo.Next();
  const DemoTruth& truth = demo.truth();
  const Intrinsics lens = demo.rig().intrinsics.value_or(Intrinsics{});
  EXPECT_NE(truth.pose.pitch_deg, options.conditions.pose.pitch_deg);
  EXPECT_NEAR(AnglesOf(truth.ground_normal_in_world).elevation_deg, 86, 1e-3);
  for (const cv::Point pixel : {cv::Point(20, 112), cv::Point(140, 112)}) {
    const double depth = lens.fx * options.baseline_m * kDisparityUnitsPerPixel / frame.disparity(pixel);
    const Eigen::Vector3d in_camera =
        depth * Eigen::Vector3d((pixel.x - lens.cx) / lens.fx, (pixel.y - lens.cy) / lens.fy, 1);
    Eigen::Vector3f in_world = WorldFromCamera(truth.pose) * in_camera.cast<float>();
    in_world.z() += static_cast<float>(truth.pose.height_m);
    EXPECT_NEAR(in_world.dot(truth.ground_normal_in_world), 0, 0.03);
  }
}

TEST(DemoSource, AtNightOnlyTheFloodlightShines) {
  DemoSource demo(SmallDemo());
  const Moment midnight{0s, SmallDemo().start + 15h};
  DemoConditions conditions;
  EXPECT_LT(cv::mean(demo.Render(midnight, conditions).left)[1], 2);
  conditions.floodlight = 0.01F;
  conditions.auto_exposure = true;
  EXPECT_GT(cv::mean(demo.Render(midnight, conditions).left)[1], 80);
  EXPECT_EQ(demo.truth().light.sun.maxCoeff(), 0);
  EXPECT_EQ(cv::countNonZero(demo.truth().moving_shadow), 0);
}

TEST(DemoSource, RefusesASizeThatCannotWork) {
  DemoOptions options;
  options.size = {640, 0};
  EXPECT_THROW(DemoSource{options}, std::invalid_argument);
}

}  // namespace
}  // namespace gnomon
