#include <fmt/core.h>
#include <gmock/gmock.h>
#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <csignal>
#include <opencv2/calib3d.hpp>

#include "camera/rectifier.h"
#include "service/pipeline/pipeline.h"
#include "service/server/estimate_message.h"
#include "tests/camera/support/emulated_camera.h"
#include "tests/camera/support/morning.h"
#include "tests/camera/support/pictures.h"
#include "tests/camera/support/stereo_demo.h"
#include "tests/service/support/process.h"

// Which pixels vote depends on the frames' times, and a few milliseconds move the light by points. A live
// run therefore has no fixed error. Instead, one test bounds what a ZED's lenses and formats cost, at fixed
// times; the other shows that the daemon and each route add nothing, at whatever times the frames came.

namespace gnomon {
namespace {

using namespace std::chrono_literals;

constexpr int kSceneFps = 10;
constexpr PixelFormat kZedFormats[] = {PixelFormat::kYuyv, PixelFormat::kMjpeg};

// The demo scene as a ZED sees it at 2 x 672x376, with that camera's factory file; and as clean frames.
class ZedScene {
 public:
  explicit ZedScene(int frame_count) {
    DemoSource demo(options);
    const Intrinsics k = demo.rig().intrinsics.value_or(Intrinsics());
    const Lens left{{k.fx + 2, k.fy + 2, k.cx + 3, k.cy - 2}, {-0.17, 0.025, 0, 0}};
    const Lens right{{k.fx - 2, k.fy - 2, k.cx - 3, k.cy + 2}, {-0.16, 0.027, 0, 0}};
    const cv::Vec3d turn(-0.004, 0.012, 0.003);
    cv::Matx33d turns[2];
    cv::Mat unused[3];
    cv::stereoRectify(CameraMatrix(k), cv::noArray(), CameraMatrix(k), cv::noArray(), options.size, turn,
                      cv::Vec3d(-0.12, 0, 0), turns[0], turns[1], unused[0], unused[1], unused[2]);
    const LensView left_view(left, turns[0], k, options.size);
    const LensView right_view(right, turns[1], k, options.size);

    for (int index = 0; index < frame_count; ++index) {
      const Frame& frame = clean.emplace_back(demo.Next());
      const cv::Mat3b both = SideBySide(left_view.Of(frame.left), right_view.Of(frame.right));
      bytes_[PixelFormat::kYuyv].push_back(YuyvBytes(both));
      bytes_[PixelFormat::kMjpeg].push_back(MjpegBytes(both));
    }
    rig = demo.rig();
    truth = demo.truth();
    scratch_.Write("SN1.conf", Section("LEFT", left) + Section("RIGHT", right) +
                                   fmt::format("[STEREO]\nBaseline=120\nRX_VGA={}\nCV_VGA={}\nRZ_VGA={}\n",
                                               turn[0], turn[1], turn[2]));
  }

  std::string RigFileAt(const Site& site) const {
    const Pose& pose = truth.pose;
    return scratch_.Write(
        "zed.yaml", fmt::format("site: {{latitude: {}, longitude: {}, ground_albedo: {}}}\ncamera: "
                                "{{calibration: SN1.conf, response: srgb}}\n"
                                "pose: {{heading: {}, pitch: {}, roll: {}, height: {}}}\n",
                                site.latitude_deg, site.longitude_deg, *rig.ground_albedo, pose.heading_deg,
                                pose.pitch_deg, pose.roll_deg, pose.height_m));
  }

  Geometry GeometryOf(const std::string& rig_file) const {
    return FitGeometry(ReadRigFile(rig_file), both_eyes_, DepthInput::kNone);
  }

  std::vector<Frame> Rectified(PixelFormat format, const Geometry& geometry) const {
    const Rectifier rectifier(geometry);
    std::vector<Frame> frames;
    for (const std::string& bytes : bytes_.at(format)) {
      const std::span data(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
      frames.push_back(
          rectifier.Rectify(CopyFrame(data, 0, {format, both_eyes_}, {}).value_or(RawPicture())));
    }
    return frames;
  }

  DeviceModel Camera(Route route, PixelFormat format) const {
    constexpr double kClaimedFps = 0.01;  // So slow that no pause of a busy machine counts as an outage.
    DeviceModel model;
    model.route = route;
    model.id = {0x2b03, 0xf582};
    model.super_speed = true;
    model.modes = {{format, both_eyes_, kClaimedFps}};
    model.real_fps = kSceneFps;
    model.frame = [&frames = bytes_.at(format)](const CameraMode&, int number) {
      return frames[ToAndFro(number, static_cast<int>(frames.size()))];
    };
    return model;
  }

  const DemoOptions options = StereoDemoOptions({672, 376}, kSceneFps);
  Rig rig;
  DemoTruth truth;
  std::vector<Frame> clean;

 private:
  static std::string Section(const char* eye, const Lens& lens) {
    const Intrinsics& k = lens.pinhole;
    return fmt::format("[{}_CAM_VGA]\nfx={}\nfy={}\ncx={}\ncy={}\nk1={}\nk2={}\n", eye, k.fx, k.fy, k.cx,
                       k.cy, lens.distortion[0], lens.distortion[1]);
  }

  const cv::Size both_eyes_{2 * options.size.width, options.size.height};
  Scratch scratch_;
  std::map<PixelFormat, std::vector<std::string>> bytes_;
};

// The frames keep their disparity, so that each is matched only once.
std::vector<Estimate> EstimatesAt(const std::vector<Moment>& moments, std::vector<Frame>& frames,
                                  const Rig& rig) {
  Pipeline pipeline(rig);
  std::vector<Estimate> estimates;
  for (const Moment& moment : moments) {
    const auto index = static_cast<int>(estimates.size());
    Frame& frame = frames[ToAndFro(index, static_cast<int>(frames.size()))];
    frame.index = index;
    frame.captured = moment;
    estimates.push_back(pipeline.Process(frame));
  }
  return estimates;
}

// Over the settled estimates of runs at several rates.
double MeanLightError(const ZedScene& scene, std::vector<Frame> frames, const Rig& rig) {
  constexpr int kFrames = 100;
  constexpr size_t kSettlingFrames = 40;
  std::vector<double> errors;
  for (const std::chrono::milliseconds interval : {96ms, 98ms, 100ms, 102ms, 104ms}) {
    std::vector<Moment> moments;
    moments.reserve(kFrames);
    for (int index = 0; index < kFrames; ++index) {
      moments.push_back({index * interval, scene.options.start + index * interval});
    }
    const std::vector<Estimate> estimates = EstimatesAt(moments, frames, rig);
    for (const Estimate& estimate : std::span(estimates).subspan(kSettlingFrames)) {
      errors.push_back(LightError(estimate, scene.truth));
    }
  }
  return cv::mean(errors)[0];
}

TEST(EmulatedZed, ItsLensesAndFormatsCostUnderTwoPointsOfLight) {
  const ZedScene scene(60);
  const double clean = MeanLightError(scene, scene.clean, scene.rig);
  ASSERT_TRUE(std::isfinite(clean)) << "a settled estimate has no light";
  const Geometry geometry = scene.GeometryOf(scene.RigFileAt(scene.options.site));
  for (const PixelFormat format : kZedFormats) {
    const double error = MeanLightError(scene, scene.Rectified(format, geometry), geometry.rig);
    fmt::print("error {:.2f} %, from clean frames {:.2f} %\n", error, clean);
    EXPECT_LT(error, clean + 2);
  }
}

bool LatestIsStale(const Process& watch) {
  const std::vector<std::string> lines = WholeLines(watch.output());
  return !lines.empty() && lines.back().find("\"STALE\"") != std::string::npos;
}

std::vector<Estimate> EstimatesOfFrames(const Process& watch) {
  std::vector<Estimate> estimates;
  for (const std::string& line : WholeLines(watch.output())) {
    v1::Estimate message;
    EXPECT_TRUE(google::protobuf::util::JsonStringToMessage(line, &message).ok()) << line;
    if (message.has_elapsed()) estimates.push_back(FromMessage(message));
  }
  return estimates;
}

void ExpectStaleUntilReplugged(EmulatedCamera& camera, const Process& watch) {
  camera.LimitFrames(INT32_MAX);
  camera.Unplug();
  ASSERT_TRUE(Eventually([&] { return LatestIsStale(watch); }));
  EXPECT_THAT(watch.output(), testing::HasSubstr("CAMERA_LOST"));
  camera.Plug();
  const auto plugged = std::chrono::steady_clock::now();
  ASSERT_TRUE(Eventually([&] { return !LatestIsStale(watch); }));
  fmt::print("back {} ms after a replug\n",
             (std::chrono::steady_clock::now() - plugged) / std::chrono::milliseconds(1));
}

// Runs the daemon on the camera, through an unplug and to a clean stop. Returns its first `count` estimates.
std::vector<Estimate> EstimateLive(const DeviceModel& model, const std::string& rig_file, int count) {
  EmulatedMachine machine;
  EmulatedCamera& camera = machine.Plug(model);
  camera.LimitFrames(0);
  Daemon daemon({camera.Source(), "--rig", rig_file});
  const Process watch({Program("gnomon"), "watch", "--json", "--server", daemon.address()});
  std::vector<Estimate> estimates;
  // The camera waits for each estimate, so that no frame is dropped however busy the machine is.
  EXPECT_TRUE(Eventually([&] {
    estimates = EstimatesOfFrames(watch);
    camera.LimitFrames(static_cast<int>(estimates.size()) + 1);
    return std::ssize(estimates) >= count;
  })) << daemon.errors();
  ExpectStaleUntilReplugged(camera, watch);
  daemon.Signal(SIGTERM);
  EXPECT_EQ(daemon.Wait(), 0) << daemon.errors();
  EXPECT_TRUE(camera.state().kernel_driver_is_bound);
  return estimates;
}

// One test for all routes, since the scene is slow to make.
TEST(EmulatedZed, TheDaemonGivesTheLightOfItsPicturesOnEveryRouteAndOutlivesAnUnplug) {
  constexpr int kFrames = 25;
  const ZedScene scene(kFrames);
  for (const PixelFormat format : kZedFormats) {
    const std::string rig_file = scene.RigFileAt(SiteOfMorning(std::chrono::system_clock::now()));
    const Geometry geometry = scene.GeometryOf(rig_file);
    std::vector<Frame> frames = scene.Rectified(format, geometry);
    for (const Route route : {Route::kUsbBulk, Route::kUsbIsochronous, Route::kV4l2}) {
      SCOPED_TRACE(NameOf(route));
      const std::vector<Estimate> live = EstimateLive(scene.Camera(route, format), rig_file, kFrames);
      ASSERT_FALSE(HasFailure());
      std::vector<Moment> moments(live.size());
      std::ranges::transform(live, moments.begin(), &Estimate::moment);
      EXPECT_TRUE(live.back().light);
      EXPECT_EQ(ToJson(ToMessage(live.back())),
                ToJson(ToMessage(EstimatesAt(moments, frames, geometry.rig).back())));
    }
  }
}

}  // namespace
}  // namespace gnomon
