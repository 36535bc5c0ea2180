#include "camera/stereo/matcher.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>
#include <rapidcheck.h>

#include <opencv2/imgproc.hpp>

#include "simulation/demo/demo_source.h"

namespace gnomon {
namespace {

Rig RigOfSize(cv::Size size) {
  Rig rig;
  rig.size = size;
  return rig;
}

cv::Mat3b Mottled(cv::Size size) {
  cv::Mat3b noise(size);
  cv::RNG(7).fill(noise, cv::RNG::UNIFORM, 0, 256);
  cv::GaussianBlur(noise, noise, {}, 0.9);
  return noise;
}

/// What the right eye sees of a flat picture, with its rows `drop` too low.
cv::Mat3b SeenFromRight(const cv::Mat3b& left, double disparity, double drop = 0) {
  cv::Mat3b right;
  cv::warpAffine(left, right, cv::Matx23d(1, 0, -disparity, 0, 1, drop), left.size(), cv::INTER_LANCZOS4,
                 cv::BORDER_REFLECT);
  return right;
}

cv::Mat1f InPixels(const DisparityMap& disparity) {
  cv::Mat1f pixels;
  disparity.convertTo(pixels, CV_32F, 1 / kDisparityUnitsPerPixel);
  return pixels;
}

double ShareOf(const cv::Mat& part, const cv::Mat& whole) {
  return 1.0 * cv::countNonZero(part & whole) / cv::countNonZero(whole);
}

class StereoOnDemo : public testing::Test {
 protected:
  static DemoOptions Pairs() {
    DemoOptions options;
    options.depth = DemoOptions::Depth::kRightPicture;
    return options;
  }

  cv::Mat1f Match(const DemoConditions& conditions) {
    const Frame frame = demo_.Render({}, conditions);
    return InPixels(matcher_.Match(frame.left, frame.right));
  }

  DemoSource demo_{Pairs()};
  StereoMatcher matcher_{demo_.rig()};
};

TEST_F(StereoOnDemo, FindsGroundAndWalkersButNothingInTheSky) {
  const cv::Mat1f found = Match({});
  const cv::Mat1f truth = InPixels(demo_.truth().disparity);
  const cv::Mat error = found - truth;
  const cv::Mat right = (found > 0) & (cv::abs(error) < 1);
  EXPECT_GT(ShareOf(right, truth > 0), 0.92);
  EXPECT_GT(ShareOf(right, demo_.truth().movers), 0.95);
  EXPECT_NEAR(matcher_.health().valid_share,
              1.0 * cv::countNonZero(found) / static_cast<double>(found.total()), 0.01);

  const cv::Range near_ground(400, 480);
  EXPECT_NEAR(cv::mean(error.rowRange(near_ground), right.rowRange(near_ground))[0], 0, 0.03);

  cv::Mat1b open_sky;
  cv::erode(truth == 0, open_sky, {}, {-1, -1}, 6);
  EXPECT_LT(ShareOf(found > 0, open_sky), 0.005);

  cv::Mat1b beside_walkers;
  cv::dilate(demo_.truth().movers, beside_walkers, {}, {-1, -1}, 3);
  EXPECT_LT(ShareOf(error > 2, beside_walkers & ~demo_.truth().movers), 0.3);
}

TEST_F(StereoOnDemo, NeitherAShadowNorTheExposureMovesTheGround) {
  DemoConditions empty_and_dim;
  empty_and_dim.walkers = 0;
  empty_and_dim.exposure_gain = 0.4F;
  const cv::Mat1f before = Match(empty_and_dim);
  const cv::Mat1f after = Match({});
  cv::Mat1b near_walkers;
  cv::dilate(demo_.truth().movers, near_walkers, {}, {-1, -1}, 12);
  EXPECT_GT(ShareOf(cv::abs(after - before) < 0.75, demo_.truth().moving_shadow & ~near_walkers), 0.95);
  EXPECT_EQ(cv::norm(Match(empty_and_dim), before, cv::NORM_INF), 0) << "the walkers left a trail";
}

TEST(StereoMatcher, FractionsDoNotCrowdTowardsWholePixels) {
  const cv::Mat3b left = Mottled({320, 64});
  StereoMatcher matcher(RigOfSize(left.size()));
  EXPECT_TRUE(rc::check([&] {
    const double disparity = *rc::gen::inRange(2 * 32, 30 * 32) / 32.0;
    const cv::Mat right = SeenFromRight(left, disparity) * (*rc::gen::inRange(80, 120) / 100.0);
    RC_ASSERT(std::abs(cv::mean(InPixels(matcher.Match(left, right)).colRange(48, 300))[0] - disparity) <
              0.06);
  }));
}

TEST(StereoMatcher, TheRangeReachesNearThingsOnAWideRig) {
  const cv::Mat3b left = Mottled({640, 48});
  Rig rig = RigOfSize(left.size());
  rig.intrinsics = Intrinsics{540, 540, 319.5, 23.5};
  rig.baseline_m = 0.24;
  const double at_one_and_a_half_metres = 540 * 0.24 / 1.5;
  const cv::Mat1f found =
      InPixels(StereoMatcher(rig).Match(left, SeenFromRight(left, at_one_and_a_half_metres)));
  EXPECT_NEAR(cv::mean(found.colRange(100, 630))[0], at_one_and_a_half_metres, 0.1);
}

TEST(StereoMatcher, EveryInstructionSetGivesTheSameResult) {
  // Odd sizes, with grids of every second, third and fourth pixel.
  for (const cv::Size size : {cv::Size(637, 75), cv::Size(301, 1651), cv::Size(333, 2899)}) {
    const cv::Mat3b left = Mottled(size);
    cv::Mat3b right = SeenFromRight(left, 9.3);
    SeenFromRight(left, 21.6).colRange(100, 170).copyTo(right.colRange(100, 170));
    const DisparityMap best = StereoMatcher(RigOfSize(size)).Match(left, right);
    ASSERT_GT(cv::countNonZero(best), size.area() * 3 / 4);
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      EXPECT_EQ(cv::norm(StereoMatcher(RigOfSize(size)).Match(left, right), best, cv::NORM_INF), 0)
          << hwy::TargetName(target) << size;
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

TEST(StereoMatcher, MeasuresHowFarTheRowsLieApart) {
  const cv::Mat3b left = Mottled({320, 240});
  for (const double drop : {0.0, 0.5, -1.3, 6.0}) {
    StereoMatcher matcher(RigOfSize(left.size()));
    matcher.Match(left, SeenFromRight(left, 11.4, drop));
    EXPECT_NEAR(matcher.health().row_misalignment_px.value_or(-1), std::abs(drop), 0.15);
  }
}

TEST(StereoMatcher, ForgetsAnAlignmentThatItNoLongerSees) {
  const cv::Mat3b left = Mottled({160, 120});
  StereoMatcher matcher(RigOfSize(left.size()));
  matcher.Match(left, SeenFromRight(left, 11.4));
  ASSERT_LT(matcher.health().row_misalignment_px.value_or(1), 0.15);
  const cv::Mat3b knocked = SeenFromRight(left, 11.4, 25);
  for (int frame = 0; frame < 100; ++frame) matcher.Match(left, knocked);
  EXPECT_GT(matcher.health().row_misalignment_px.value_or(25), 1);
}

TEST(StereoMatcher, BlankOrUnrelatedPicturesHaveNoDepth) {
  const cv::Mat3b blank(120, 160, cv::Vec3b::all(255));
  const cv::Mat3b black(blank.size(), cv::Vec3b());
  const cv::Mat3b mottled = Mottled({160, 240});
  StereoMatcher matcher(RigOfSize(blank.size()));
  EXPECT_EQ(cv::countNonZero(matcher.Match(blank, blank)), 0);
  EXPECT_EQ(cv::countNonZero(matcher.Match(black, black)), 0);
  EXPECT_LT(cv::countNonZero(matcher.Match(mottled.rowRange(0, 120), black)), 200) << "one eye is covered";
  EXPECT_FALSE(matcher.health().row_misalignment_px);
  EXPECT_THROW(matcher.Match(blank, mottled), std::invalid_argument);
}

TEST(StereoMatcher, TakesPicturesOfAnySize) {
  EXPECT_TRUE(rc::check([] {
    const cv::Mat3b left = Mottled({*rc::gen::inRange(1, 90), *rc::gen::inRange(1, 50)});
    const DisparityMap found = StereoMatcher(RigOfSize(left.size())).Match(left, SeenFromRight(left, 3));
    RC_ASSERT(found.cols == left.cols && found.rows == left.rows &&
              cv::norm(found, cv::NORM_INF) <= 32 * 256);
  }));
}

TEST(StereoMatcher, ReusesAResultOnlyOnceItHasBeenLetGo) {
  const cv::Mat3b left = Mottled({160, 60});
  StereoMatcher matcher(RigOfSize(left.size()));
  const DisparityMap held = matcher.Match(left, SeenFromRight(left, 4));
  const DisparityMap copy = held.clone();
  const std::uint8_t* let_go = matcher.Match(left, SeenFromRight(left, 9)).data;
  const DisparityMap decoy(left.size());
  EXPECT_EQ(matcher.Match(left, SeenFromRight(left, 14)).data, let_go);
  EXPECT_EQ(cv::norm(held, copy, cv::NORM_INF), 0);
}

}  // namespace
}  // namespace gnomon
