#include <gmock/gmock.h>

#include "tests/service/support/fixtures.h"
#include "tests/service/support/pusher.h"

namespace gnomon {
namespace {

using ::testing::HasSubstr;

TEST(ChangedRig, IsTakenUpWithoutAGapInTheLightAndAWrongOneIsNot) {
  const Scratch scratch;
  DemoSource demo(SmallDemo());
  const std::string recording = RecordDemo(scratch, demo, 30);
  Rig rig = demo.rig();
  Daemon daemon({recording, "--loop", "--rig", scratch.Write("site.yaml", RigFileText(rig))});
  FrameSubscriber frames(Connection({.address = daemon.address()}), {.in_order = true});
  v1::Estimate last =
      NextWhere(frames, [](const v1::Frame& frame) { return frame.estimate().has_sky(); }).estimate();
  const auto await = [&](const std::function<bool(const v1::Frame&)>& wanted) {
    return NextWhere(frames, [&](const v1::Frame& frame) {
      EXPECT_GT(frame.estimate().frame(), last.frame());
      EXPECT_GE(frame.estimate().elapsed().seconds(), last.elapsed().seconds());
      EXPECT_TRUE(frame.estimate().has_sky());
      last = frame.estimate();
      return wanted(frame);
    });
  };

  scratch.Write("site.yaml", "site: {latitude: 139, longitude: 35}");
  const v1::Frame kept =
      await([&](const auto&) { return daemon.errors().find("old one stays") != std::string::npos; });
  EXPECT_THAT(daemon.errors(), HasSubstr("site.yaml:1: site.latitude is 139"));
  EXPECT_NEAR(kept.rig().site().latitude(), rig.site->latitude_deg, 1e-4);

  rig.ground_albedo = 0.5F;
  scratch.Write("site.yaml", RigFileText(rig));
  await([](const v1::Frame& frame) { return frame.rig().ground_albedo() == 0.5F; });
  EXPECT_TRUE(HasWarning(last, v1::Warning::LIGHT_HELD));
  await([](const v1::Frame& frame) { return !HasWarning(frame.estimate(), v1::Warning::LIGHT_HELD); });
}

TEST(ChangedRig, OfPushedFramesMayNotChangeTheirSize) {
  const Scratch scratch;
  Daemon daemon({"push", "--rig", scratch.Write("rig.yaml", "camera: {width: 64, height: 48}")});
  scratch.Write("rig.yaml", "camera: {width: 128, height: 96}");
  daemon.WordInLogAfter("old one stays: ");
  scratch.Write("rig.yaml", "camera: {width: 64, height: 48, fx: 60, baseline: 0.1}");
  daemon.WordInLogAfter("took up the changed rig ");
  Pusher pusher(Connection({.address = daemon.address()}));
  Frame frame;
  frame.left = cv::Mat3b(48, 64, cv::Vec3b());
  pusher.Push(ToPushedFrame(frame));
  EXPECT_THAT(pusher.Finish(), HasSubstr("the rig has a baseline"));
}

}  // namespace
}  // namespace gnomon
