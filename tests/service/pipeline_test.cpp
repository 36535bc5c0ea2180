#include "service/pipeline/pipeline.h"

#include <gmock/gmock.h>

#include <opencv2/core.hpp>

#include "tests/service/support/fixtures.h"

namespace gnomon {
namespace {

using namespace std::chrono_literals;

bool SaysFrozen(const Estimate& estimate) {
  return estimate.status == LightStatus::kStale &&
         std::ranges::count(estimate.warnings, Warning::Kind::kCameraFrozen, &Warning::kind) == 1;
}

TEST(Pipeline, AFrozenPictureIsStaleUntilItMovesAgain) {
  DemoSource demo(SmallDemo());
  Pipeline pipeline(demo.rig());
  Frame last_live;
  for (int index = 0; index < 50; ++index) {
    Frame frame = demo.Next();
    if (index < 20 || index >= 40) last_live = frame;
    frame.left = last_live.left;
    frame.disparity = last_live.disparity;
    const Estimate estimate = pipeline.Process(frame);
    EXPECT_EQ(SaysFrozen(estimate), index >= 29 && index < 40) << index;
    EXPECT_EQ(estimate.frame, index);
  }
}

TEST(Pipeline, MatchingOnlyTheAnalysedPairsChangesNeitherTheLightNorTheMasks) {
  DemoOptions options = SmallDemo();
  options.fps = 30;
  options.depth = DemoOptions::Depth::kRightPicture;
  DemoSource demo(options);
  Pipeline eager(demo.rig());
  Pipeline lazy(demo.rig());
  int matched = 0;
  std::optional<Rgb> shadow;
  for (int index = 0; index < 90; ++index) {
    Frame frame = demo.Next();
    Frame copy = frame;
    shadow = eager.Process(frame).shadow;
    EXPECT_EQ(lazy.ProcessForLight(copy).shadow.value_or(Rgb::Zero())[1], shadow.value_or(Rgb::Zero())[1]);
    matched += copy.disparity.empty() ? 0 : 1;
    if (index % 10 != 0) continue;
    lazy.CompleteDisparity(copy);
    EXPECT_EQ(cv::norm(copy.disparity, frame.disparity), 0);
    EXPECT_EQ(cv::norm(lazy.estimator().Maps().movers, eager.estimator().Maps().movers), 0) << index;
  }
  EXPECT_TRUE(shadow);
  EXPECT_EQ(matched, 30);
}

TEST(FreezeDetector, AnEmptySceneThatChangesOnlyAtKeyFramesIsLive) {
  DemoSource demo(SmallDemo());
  const cv::Mat3b scene = demo.Next().left;
  FreezeDetector detector;
  for (int index = 0; index < 300; ++index) {
    Frame frame;
    frame.captured.elapsed = index * 100ms;
    frame.left = scene + cv::Scalar::all(index / 40 % 2);
    EXPECT_FALSE(detector.IsFrozen(frame)) << index;
  }
}

TEST(FreezeDetector, ASceneThatAFastMoverHasJustLeftIsLiveUnlikeOneThatStillShowsIt) {
  const cv::Mat3b scene = DemoSource(SmallDemo()).Next().left;
  for (const bool leaves : {true, false}) {
    FreezeDetector detector;
    bool is_frozen = false;
    for (int index = 0; index < 40; ++index) {
      Frame frame;
      frame.captured.elapsed = index * 100ms;
      frame.left = scene.clone();
      if (index >= 10 && (index < 15 || !leaves))
        frame.left(cv::Rect(30 * (std::min(index, 14) - 10), 40, 30, 40)) = cv::Vec3b(255, 0, 255);
      is_frozen = detector.IsFrozen(frame);
    }
    EXPECT_EQ(is_frozen, !leaves);
  }
}

TEST(Pipeline, BlackBarsLeaveTheLightAsItIs) {
  DemoOptions options = SmallDemo();
  options.depth = DemoOptions::Depth::kNone;
  DemoSource demo(options);
  Rig rig = demo.rig();
  Pipeline clean(rig);
  constexpr int kBar = 56;
  rig.size.width += 2 * kBar;
  if (rig.intrinsics) rig.intrinsics->cx += kBar;
  Pipeline barred(rig);
  Estimate expected;
  Estimate found;
  for (int index = 0; index < 80; ++index) {
    Frame frame = demo.Next();
    expected = clean.Process(frame);
    cv::Mat3b wide(rig.size, cv::Vec3b(0, 0, 0));
    frame.left.copyTo(wide.colRange(kBar, kBar + frame.left.cols));
    frame.left = wide;
    found = barred.Process(frame);
  }
  ASSERT_TRUE(expected.light && found.light);
  EXPECT_NEAR(found.light.value_or(SunAndSky()).sun[1] / expected.light.value_or(SunAndSky()).sun[1], 1,
              0.08);
}

TEST(BlackBars, AreFoundAfterABlackStartAndGoWhenTheyShowSomething) {
  BlackBars bars;
  cv::Mat3b picture(100, 200, cv::Vec3b(0, 0, 0));
  EXPECT_FALSE(bars.Observe(picture));
  picture.rowRange(10, 90) = cv::Vec3b(90, 90, 90);
  EXPECT_TRUE(bars.Observe(picture));
  EXPECT_EQ(cv::countNonZero(bars.AddedTo({}, picture.size())), 2 * 12 * 200);
  EXPECT_FALSE(bars.Observe(cv::Mat3b(100, 200, cv::Vec3b(0, 0, 0))));
  picture = cv::Vec3b(90, 90, 90);
  EXPECT_TRUE(bars.Observe(picture));
  EXPECT_TRUE(bars.AddedTo({}, picture.size()).empty());
}

}  // namespace
}  // namespace gnomon
