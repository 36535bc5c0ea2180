#include "tests/camera/support/emulated_camera.h"

#include <gmock/gmock.h>

#include <filesystem>

#include "camera/open_source.h"
#include "camera/usb/usb_device.h"
#include "camera/usb/usb_source.h"
#include "camera/v4l2/v4l2_source.h"
#include "tests/camera/support/pictures.h"
#include "tests/service/support/process.h"

namespace gnomon {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

constexpr const char* kSmallStereoRig =
    "width: 160, height: 120, fx: 150, fy: 150, cx: 80, cy: 60, baseline: 0.1";

cv::Mat3b EyePicture(int eye) { return SmoothPicture({160, 120}, static_cast<std::uint64_t>(eye)); }

DeviceModel SmallCamera(Route route) {
  DeviceModel model;
  model.route = route;
  model.modes = {{PixelFormat::kYuyv, {160, 120}, 30},
                 {PixelFormat::kYuyv, {320, 120}, 30},
                 {PixelFormat::kMjpeg, {320, 120}, 30}};
  const cv::Mat3b both = SideBySide(EyePicture(0), EyePicture(1));
  model.frame = [yuyv = YuyvBytes(both), mjpeg = MjpegBytes(both)](const CameraMode& mode, int) {
    return mode.format == PixelFormat::kYuyv ? yuyv : mjpeg;
  };
  return model;
}

void ExpectBothEyes(const Frame& frame, int left_eye = 0) {
  EXPECT_LT(MeanDifference(frame.left, EyePicture(left_eye)), 2.5);
  EXPECT_LT(MeanDifference(frame.right, EyePicture(1 - left_eye)), 2.5);
}

std::ptrdiff_t EntriesIn(const char* folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

class EmulatedMachineTest : public testing::Test {
 protected:
  std::string RigWith(const std::string& more) const {
    return scratch_.Write("rig.yaml", "camera: {" + std::string(kSmallStereoRig) + ", " + more + "}");
  }

  std::unique_ptr<FrameSource> Open(const std::string& source, const std::string& more = "") const {
    return OpenSource(source, RigWith(more));
  }

  Scratch scratch_;
  EmulatedMachine machine_;
};

class EveryRoute : public EmulatedMachineTest, public testing::WithParamInterface<Route> {};

INSTANTIATE_TEST_SUITE_P(Camera, EveryRoute,
                         testing::Values(Route::kUsbBulk, Route::kUsbIsochronous, Route::kV4l2),
                         [](const auto& route) { return NameOf(route.param); });

TEST_P(EveryRoute, DeliversBothEyesInEitherFormatAndOrder) {
  const EmulatedCamera& camera = machine_.Plug(SmallCamera(GetParam()));
  ExpectBothEyes(AwaitFrame(*Open(camera.Source())));
  EXPECT_EQ(camera.state().mode.value_or(CameraMode()).size, cv::Size(320, 120));
  ExpectBothEyes(AwaitFrame(*Open(camera.Source(), "pixel_format: mjpeg, swap_eyes: true")), 1);
  EXPECT_EQ(camera.state().mode.value_or(CameraMode()).format, PixelFormat::kMjpeg);
  EXPECT_TRUE(camera.state().kernel_driver_is_bound);
}

TEST_P(EveryRoute, TakesTheToneCurveFromItsTags) {
  DeviceModel model = SmallCamera(GetParam());
  model.yuv.bt709 = true;
  const EmulatedCamera& camera = machine_.Plug(model);
  const Rig rig = Open(camera.Source())->rig();
  EXPECT_EQ(rig.response, Response::Bt709());
  EXPECT_EQ(rig.response_origin, ResponseOrigin::kTagged);
  EXPECT_EQ(Open(camera.Source(), "response: srgb")->rig().response, Response());
}

TEST_P(EveryRoute, HoldsWhiteBalanceAndSetsWhatTheRigAsks) {
  EmulatedCamera& camera = machine_.Plug(SmallCamera(GetParam()));
  Open(camera.Source());
  EXPECT_THAT(camera.state().controls,
              ElementsAre(Pair(Control::kAutomaticWhiteBalance, 0), Pair(Control::kWhiteBalance, 5500)));

  const auto source = Open(camera.Source(), "exposure: 2.5, gain: 7, white_balance: 6000");
  camera.Unplug();
  AwaitOutage(*source, "plugged");
  camera.Plug();
  AwaitFrame(*source);
  EXPECT_THAT(
      camera.state().controls,
      ElementsAre(Pair(Control::kManualExposure, 1), Pair(Control::kExposure, 25), Pair(Control::kGain, 7),
                  Pair(Control::kAutomaticWhiteBalance, 0), Pair(Control::kWhiteBalance, 6000)));
}

TEST_P(EveryRoute, RefusesWhatTheCameraCannotDo) {
  const EmulatedCamera& camera = machine_.Plug(SmallCamera(GetParam()));
  EXPECT_THAT(ErrorOf([&] { Open(camera.Source(), "exposure: 900"); }),
              HasSubstr("camera.exposure is 900, outside the camera's range of 0..500"));
  EXPECT_THAT(ErrorOf([&] {
                OpenSource(camera.Source(), scratch_.Write("wide.yaml", "camera: {width: 800, height: 600}"));
              }),
              AllOf(HasSubstr("800x600"), HasSubstr("MJPEG 320x120 at 30 frames/s")));
  EXPECT_TRUE(camera.state().kernel_driver_is_bound);
}

TEST_P(EveryRoute, ReportsEachFaultAndRecovers) {
  EmulatedCamera& camera = machine_.Plug(SmallCamera(GetParam()));
  for (const char* format : {"pixel_format: yuyv", "pixel_format: mjpeg"}) {
    const auto source = Open(camera.Source(), format);
    for (const CameraFault fault : {CameraFault::kStall, CameraFault::kShortFrames,
                                    CameraFault::kEndlessFrame, CameraFault::kFlaggedFrames}) {
      if (fault == CameraFault::kEndlessFrame && GetParam() == Route::kV4l2) continue;
      ExpectBothEyes(AwaitFrame(*source));
      const std::int64_t dropped = source->DroppedFrames();
      camera.SetFault(fault);
      AwaitOutage(*source, fault == CameraFault::kStall ? "no frames" : "garbled");
      EXPECT_TRUE(fault == CameraFault::kStall || source->DroppedFrames() > dropped);
      camera.SetFault(CameraFault::kNone);
    }
    ExpectBothEyes(AwaitFrame(*source));
  }
}

TEST_P(EveryRoute, SurvivesFiftyUnplugsWithoutLeaking) {
  EmulatedCamera& camera = machine_.Plug(SmallCamera(GetParam()));
  // This keeps libusb's socket for events open. The emulator aborts if it closes while one is being sent.
  const std::vector<UsbCameraInfo> listed = FindUsbCameras();
  const std::ptrdiff_t files = EntriesIn("/proc/self/fd");
  auto source = Open(camera.Source());
  Frame previous = AwaitFrame(*source);
  for (int round = 0; round < 50; ++round) {
    camera.Unplug();
    const UtcTime unplugged = std::chrono::system_clock::now();
    camera.Plug();
    ASSERT_TRUE(Eventually([&] { return camera.state().mode.has_value(); }));
    Frame frame = AwaitFrame(*source);
    while (frame.captured.utc < unplugged) frame = AwaitFrame(*source);
    ExpectBothEyes(frame);
    EXPECT_GT(frame.captured.elapsed, previous.captured.elapsed);
    previous = frame;
  }
  source.reset();
  constexpr int kEmulatorsOwnFiles = 5;
  EXPECT_TRUE(Eventually([&] { return EntriesIn("/proc/self/fd") <= files + kEmulatorsOwnFiles; }))
      << EntriesIn("/proc/self/fd") << " from " << files;
  EXPECT_TRUE(camera.state().kernel_driver_is_bound);
}

TEST_P(EveryRoute, SplitsAZedWithoutBeingTold) {
  DeviceModel model = SmallCamera(GetParam());
  model.id = {0x2b03, 0xf780};
  model.modes = {model.modes[1]};
  model.has_controls = false;
  const Frame frame = AwaitFrame(*OpenSource(machine_.Plug(model).Source(), std::nullopt));
  EXPECT_LT(MeanDifference(frame.left, EyePicture(0)), 2.5);
}

TEST_P(EveryRoute, DecodesColourAsTheCameraSaysUnlessTheRigKnowsBetter) {
  DeviceModel model = SmallCamera(GetParam());
  model.yuv = {.full_range = GetParam() == Route::kV4l2, .bt709 = true};
  const std::string source = machine_.Plug(model).Source();
  const cv::Mat3b as_claimed = AwaitFrame(*Open(source)).left;
  const cv::Mat3b as_stated =
      AwaitFrame(
          *Open(source, model.yuv.full_range ? "yuv_matrix: bt709, yuv_range: full" : "yuv_matrix: bt709"))
          .left;
  const Frame corrected = AwaitFrame(*Open(source, "yuv_matrix: bt601, yuv_range: limited"));
  EXPECT_EQ(MeanDifference(as_claimed, as_stated), 0);
  EXPECT_GT(MeanDifference(as_claimed, corrected.left), 0);
  ExpectBothEyes(corrected);
}

TEST_F(EmulatedMachineTest, StartsAsLinuxDoesAndQueuesFiftyMilliseconds) {
  DeviceModel model = SmallCamera(Route::kUsbBulk);
  model.modes = {{PixelFormat::kYuyv, {2560, 720}, 30}};
  EmulatedCamera& camera = machine_.Plug(model);
  camera.LimitFrames(0);
  const auto source = OpenSource(camera.Source(), std::nullopt);
  EXPECT_TRUE(camera.state().was_made_idle);
  EXPECT_EQ(camera.state().quality, 10000);
  EXPECT_GE(camera.state().most_queued_bytes, 2560 * 720 * 2 * 30 / 20);
}

TEST_F(EmulatedMachineTest, SpeaksEveryVersionOfUvcAtEitherSpeed) {
  int port = 0;
  for (const int version : {0x0100, 0x0110, 0x0150}) {
    for (const Route route : {Route::kUsbBulk, Route::kUsbIsochronous}) {
      DeviceModel model = SmallCamera(route);
      model.uvc_version = version;
      model.super_speed = version != 0x0110;
      model.port = ++port;
      ExpectBothEyes(AwaitFrame(*Open(machine_.Plug(model).Source() + "@1-" + std::to_string(port))));
    }
  }
}

TEST_F(EmulatedMachineTest, ChoosesAmongTwinsBySerialOrPort) {
  DeviceModel model = SmallCamera(Route::kUsbBulk);
  const EmulatedCamera& first = machine_.Plug(model);
  model.port = 2;
  machine_.Plug(model);
  model.port = 3;
  model.serial = "B2";
  const EmulatedCamera& third = machine_.Plug(model);
  EXPECT_THAT(ListUsbCameras(), ElementsAre(testing::Field(&CameraDevice::source, "usb:1234:5678@1-1"),
                                            testing::Field(&CameraDevice::source, "usb:1234:5678@1-2"),
                                            testing::Field(&CameraDevice::source, "usb:1234:5678:B2")));
  EXPECT_THAT(ErrorOf([&] { Open("usb:1234:5678"); }), HasSubstr("choose one of usb:1234:5678@1-1, "));
  EXPECT_THAT(ErrorOf([&] { Open("usb:1234:5678:C3"); }), HasSubstr("no such camera"));
  EXPECT_THAT(ErrorOf([&] { Open("usb:zed"); }), HasSubstr("expected usb:VID:PID"));

  const auto source = Open("usb:1234:5678:B2");
  EXPECT_FALSE(third.state().kernel_driver_is_bound);
  EXPECT_TRUE(first.state().kernel_driver_is_bound);
  EXPECT_THAT(ErrorOf([&] { Open("usb:1234:5678@1-3"); }), HasSubstr("another program is using the camera"));
}

TEST_F(EmulatedMachineTest, ATwinThatTakesOverTheNodeDoesNotStandIn) {
  DeviceModel model = SmallCamera(Route::kV4l2);
  EmulatedCamera& twin = machine_.Plug(model);
  model.port = 3;
  EmulatedCamera& camera = machine_.Plug(model);
  const std::string node = camera.Source();
  const auto source = Open(node);
  camera.Unplug();
  twin.Unplug();
  twin.Plug();
  ASSERT_EQ(twin.Source(), node);
  AwaitOutage(*source, "another port");
  EXPECT_FALSE(twin.state().mode);
  camera.Plug();
  ExpectBothEyes(AwaitFrame(*source));
}

TEST_F(EmulatedMachineTest, DevicesListsSourcesAndModes) {
  EXPECT_THAT(RunToEnd({Program("gnomon"), "devices"}).errors, HasSubstr("No camera"));
  DeviceModel model = SmallCamera(Route::kV4l2);
  model.id = {0x2b03, 0xf880};
  machine_.Plug(model);
  machine_.Plug(SmallCamera(Route::kUsbIsochronous));
  const std::string modes =
      "\n    YUYV 160x120 at 30 frames/s\n    YUYV 320x120 at 30 frames/s\n    MJPEG 320x120 at 30 "
      "frames/s\n";
  EXPECT_EQ(RunToEnd({Program("gnomon"), "devices"}).output,
            "v4l2:/dev/video0  Emulated stereo (ZED 2i: both eyes side by side)" + modes +
                "usb:1234:5678  Emulated stereo" + modes);
  EXPECT_THAT(WholeLines(RunToEnd({Program("gnomon"), "devices", "--json"}).output),
              ElementsAre(HasSubstr(R"("source":"v4l2:/dev/video0")"),
                          HasSubstr(R"({"format":"mjpeg","width":320,"height":120,"fps":30})")));
}

TEST_F(EmulatedMachineTest, LackOfPermissionNamesTheRuleOrGroup) {
  for (const Route route : {Route::kUsbBulk, Route::kV4l2}) {
    std::filesystem::permissions(machine_.Plug(SmallCamera(route)).NodeFile(), std::filesystem::perms::none);
  }
  Arguments command = {Program("gnomon"), "devices"};
  if (geteuid() == 0)
    command.insert(command.begin(), {"setpriv", "--bounding-set=-dac_override,-dac_read_search"});
  EXPECT_THAT(RunToEnd(command).output, AllOf(HasSubstr("no permission for /dev/video0; join the group"),
                                              HasSubstr("70-gnomon.rules"), HasSubstr("YUYV 320x120")));
}

}  // namespace
}  // namespace gnomon
