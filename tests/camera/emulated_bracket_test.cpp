#include <fmt/core.h>
#include <gmock/gmock.h>

#include <csignal>
#include <opencv2/imgproc.hpp>

#include "camera/live/bracket.h"
#include "camera/open_source.h"
#include "service/client/subscriber.h"
#include "service/server/estimate_message.h"
#include "service/server/frame_message.h"
#include "simulation/simulated_camera.h"
#include "tests/camera/support/emulated_camera.h"
#include "tests/camera/support/morning.h"
#include "tests/camera/support/pictures.h"
#include "tests/camera/support/stereo_demo.h"
#include "tests/service/support/process.h"

// A stereo camera with a contrast curve and glare, of which the rig says nothing. It gives the ground's
// albedo.

namespace gnomon {
namespace {

using testing::HasSubstr;

class ContrastyCamera : public testing::Test {
 protected:
  static constexpr int kFps = 10;

  // Rendered darker, so that a short exposure finds the highlights unclipped.
  void Film(int frame_count, cv::Size eye) {
    constexpr float kRoom = 2.5F;
    DemoOptions options = StereoDemoOptions(eye, kFps);
    options.noise = 0;
    options.conditions.exposure_gain = 1 / kRoom;
    DemoSource demo(options);
    for (int index = 0; index < frame_count; ++index) {
      const Frame frame = demo.Next();
      cv::Mat3f light;
      cv::LUT(SideBySide(frame.left, frame.right), Response().DecodingTable(), light);
      cv::cvtColor(light * kRoom, light_.emplace_back(), cv::COLOR_BGR2RGB);
    }
    truth_ = demo.truth();
    rig_ = demo.rig();
  }

  DeviceModel Model(Route route, double real_fps) {
    constexpr double kClaimedFps = 0.01;  // So slow that no pause of a busy machine counts as an outage.
    DeviceModel model;
    model.route = route;
    model.modes = {{PixelFormat::kYuyv, light_.front().size(), kClaimedFps}};
    model.real_fps = real_fps;
    model.exposed_frame = [this](int number, float exposure) {
      const cv::Mat3f& light = light_[ToAndFro(number, static_cast<int>(light_.size()))];
      return YuyvBytes(camera_.Capture(cv::Mat3f(light * exposure * daylight_(number)), dice_));
    };
    return model;
  }

  std::string RigFile(const std::string& more = "") const {
    const Site site = SiteOfMorning(std::chrono::system_clock::now());
    return scratch_.Write("rig.yaml",
                          fmt::format("site: {{latitude: {}, longitude: {}, ground_albedo: {}}}\n"
                                      "camera: {{fx: {}, baseline: 0.12, layout: side_by_side, {}}}\n",
                                      site.latitude_deg, site.longitude_deg, rig_.ground_albedo.value(),
                                      rig_.intrinsics->fx, more));
  }

  // Of the light that the curve gives to shade, over that of sunlit ground, in per cent.
  double RatioError(const Response& response) {
    const auto decoded = [&](float light) {
      const cv::Mat3b even = camera_.Capture(cv::Mat3f(40, 40, cv::Vec3f::all(light)), dice_);
      return response.Decode(static_cast<float>(cv::mean(even)[1] / 255));
    };
    return 100 * std::abs(decoded(0.05F) / decoded(0.35F) * 7 - 1);
  }

  const simulation::SimulatedCamera camera_{.glare = 0.02F, .contrast = 1.35F};
  std::function<float(int)> daylight_ = [](int) { return 1.0F; };
  simulation::Dice dice_{1};
  std::vector<cv::Mat3f> light_;
  DemoTruth truth_;
  Rig rig_;
  Scratch scratch_;
  EmulatedMachine machine_;
};

TEST_F(ContrastyCamera, ABracketFindsItsCurveAndGivesTheExposureBack) {
  Film(20, {160, 120});
  ASSERT_GT(RatioError(Response()), 40);
  for (const auto& [route, automatic] : {std::pair(Route::kV4l2, 3), {Route::kUsbBulk, 8}}) {
    const EmulatedCamera& camera = machine_.Plug(Model(route, 100));
    const std::unique_ptr<FrameSource> source = OpenSource(camera.Source(), RigFile());
    EXPECT_LT(RatioError(BracketCamera(*source, {}, [] {}).value().response), 2);
    EXPECT_EQ(camera.state().controls[Control::kManualExposure], automatic);
  }
}

TEST_F(ContrastyCamera, ACloudDuringTheBracketSpoilsItAndTheExposureStillComesBack) {
  Film(2, {160, 120});
  std::atomic<int> frames_read = 0;
  daylight_ = [&](int) { return frames_read < 35 ? 1 : 0.8F; };
  const EmulatedCamera& camera = machine_.Plug(Model(Route::kV4l2, 100));
  const std::unique_ptr<FrameSource> source = OpenSource(camera.Source(), RigFile("exposure: 3"));
  EXPECT_THAT(ErrorOf([&] { BracketCamera(*source, {}, [&] { ++frames_read; }); }),
              HasSubstr("light changed"));
  EXPECT_EQ(camera.state().controls[Control::kExposure], 30);
}

TEST_F(ContrastyCamera, TheDaemonBracketsOnceAndTakesUpAChangedRigWithTheCameraRunning) {
  Film(20, {160, 120});
  const EmulatedCamera& camera = machine_.Plug(Model(Route::kV4l2, 50));
  for (const bool is_first_start : {true, false}) {
    Daemon daemon({camera.Source(), "--rig", RigFile(), "--state-folder", scratch_ / "state"});
    const Connection connection({.address = daemon.address()});
    ASSERT_TRUE(Eventually([&] { return connection.GetStatus().frames() > 0; }));
    RigFile("vignetting: 0.1");
    FrameSubscriber frames(connection);
    ASSERT_TRUE(Eventually([&] { return frames.Latest() && frames.Latest()->rig().has_vignetting(); }));
    const Rig rig = FromMessage(frames.Latest()->rig());
    EXPECT_EQ(rig.response_origin, ResponseOrigin::kMeasured) << daemon.errors();
    EXPECT_EQ(daemon.errors().find("by a bracket") != std::string::npos, is_first_start) << daemon.errors();
    daemon.Signal(SIGTERM);
    EXPECT_EQ(daemon.Wait(), 0);
  }
}

// It runs in real time, and its result depends on the frames' times. See docs/tone-curves.md.
TEST_F(ContrastyCamera, DISABLED_TheDaemonsLightIsRightAfterItsOwnBracket) {
  constexpr size_t kSettling = 140;
  constexpr size_t kCounted = 150;
  Film(100, {640, 480});
  const EmulatedCamera& camera = machine_.Plug(Model(Route::kV4l2, kFps));
  const Daemon daemon({camera.Source(), "--rig", RigFile()});
  const Connection connection({.address = daemon.address()});
  EstimateSubscriber estimates(connection);
  std::vector<double> errors;
  ASSERT_TRUE(Eventually([&] {
    const auto message = estimates.Next(std::chrono::seconds(1));
    if (message && message->has_frame()) errors.push_back(LightError(FromMessage(*message), truth_));
    return errors.size() == kSettling + kCounted;
  }));
  std::sort(errors.begin() + kSettling, errors.end());
  fmt::print("{}glare {:.3f}, median error {:.2f} %\n", daemon.errors(),
             connection.Inspect().frame().camera_model().glare(), errors[kSettling + kCounted / 2]);
  EXPECT_LE(errors[kSettling + kCounted / 2], 5);
}

}  // namespace
}  // namespace gnomon
