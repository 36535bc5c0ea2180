#include <fmt/core.h>
#include <gmock/gmock.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <csignal>
#include <opencv2/calib3d.hpp>

#include "camera/recording/recording_writer.h"
#include "service/demo/demo_source.h"
#include "tests/camera/support/emulated_camera.h"
#include "tests/camera/support/morning.h"
#include "tests/camera/support/pictures.h"
#include "tests/service/support/process.h"

namespace gnomon {
namespace {

constexpr int kRenderedFrames = 60;
constexpr int kSceneFrames = 100;
constexpr int kSettlingFrames =
    70;  // The first estimates rest on few shadows, and scatter by several points.
constexpr int kSceneFps = 10;

// The demo scene as a ZED sees it at 2 x 672x376, with that camera's factory file; and as a clean recording.
class ZedScene {
 public:
  explicit ZedScene(const Scratch& scratch) {
    DemoOptions options;
    options.size = {672, 376};
    options.depth = DemoOptions::Depth::kRightPicture;
    options.baseline_m = 0.12;
    options.fps = kSceneFps;
    options.start = std::chrono::system_clock::now();
    options.site = SiteOfMorning(options.start);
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

    std::vector<Frame> frames;
    for (int index = 0; index < kRenderedFrames; ++index) {
      const Frame& frame = frames.emplace_back(demo.Next());
      const cv::Mat3b both = SideBySide(left_view.Of(frame.left), right_view.Of(frame.right));
      yuyv_.push_back(YuyvBytes(both));
      mjpeg_.push_back(MjpegBytes(both));
    }
    RecordingWriter files(scratch / "files", demo.rig(), RecordingWriter::Pace::kLive);
    for (int index = 0; index < kSceneFrames; ++index) {
      Frame frame = frames[ToAndFro(index, kRenderedFrames)];
      frame.captured.elapsed = index * std::chrono::milliseconds(1000 / kSceneFps);
      frame.captured.utc = options.start + frame.captured.elapsed;
      files.Write(frame);
    }
    files.Finish();
    truth_ = demo.truth();

    scratch.Write("SN1.conf", Section("LEFT", left) + Section("RIGHT", right) +
                                  fmt::format("[STEREO]\nBaseline=120\nRX_VGA={}\nCV_VGA={}\nRZ_VGA={}\n",
                                              turn[0], turn[1], turn[2]));
    const Pose& pose = truth_.pose;
    scratch.Write(
        "zed.yaml",
        fmt::format(
            "site: {{latitude: {}, longitude: {}, ground_albedo: {}}}\ncamera: {{calibration: SN1.conf}}\n"
            "pose: {{heading: {}, pitch: {}, roll: {}, height: {}}}\n",
            options.site.latitude_deg, options.site.longitude_deg, demo.rig().ground_albedo, pose.heading_deg,
            pose.pitch_deg, pose.roll_deg, pose.height_m));
  }

  CameraModel Camera(Route route, PixelFormat format) const {
    CameraModel model;
    model.route = route;
    model.id = {0x2b03, 0xf582};
    model.super_speed = true;
    model.modes = {{format, {1344, 376}, kSceneFps}};
    model.frame = [&frames = format == PixelFormat::kYuyv ? yuyv_ : mjpeg_](const CameraMode&, int number) {
      return frames[ToAndFro(number, kRenderedFrames)];
    };
    return model;
  }

  // The median, over the settled estimates, of the worst error among the six channels of sun and sky, in per
  // cent and after one common scale.
  double LightError(const std::string& json_lines) const {
    std::vector<double> errors;
    for (const std::string& line : WholeLines(json_lines)) {
      const YAML::Node estimate = YAML::Load(line);
      const int frame = estimate["frame"].as<int>(0);
      if (frame < kSettlingFrames || frame >= kSceneFrames || !estimate["sky"]["irradiance"]) continue;
      const auto irradiance = [&](const char* light) {
        const YAML::Node rgb = estimate[light]["irradiance"];
        return Rgb(rgb["r"].as<float>(), rgb["g"].as<float>(), rgb["b"].as<float>());
      };
      const SunAndSky light{irradiance("sun"), irradiance("sky")};
      const auto sun_up = static_cast<float>(std::sin(truth_.sun_direction.elevation_deg * CV_PI / 180));
      const float scale = light.OnLevelGround(sun_up)[1] / truth_.light.OnLevelGround(sun_up)[1];
      errors.push_back(100 * std::max((light.sun / scale / truth_.light.sun - 1).abs().maxCoeff(),
                                      (light.sky / scale / truth_.light.sky - 1).abs().maxCoeff()));
    }
    if (errors.empty()) return std::numeric_limits<double>::quiet_NaN();
    std::ranges::sort(errors);
    return errors[errors.size() / 2];
  }

 private:
  static std::string Section(const char* eye, const Lens& lens) {
    const Intrinsics& k = lens.pinhole;
    return fmt::format("[{}_CAM_VGA]\nfx={}\nfy={}\ncx={}\ncy={}\nk1={}\nk2={}\n", eye, k.fx, k.fy, k.cx,
                       k.cy, lens.distortion[0], lens.distortion[1]);
  }

  std::vector<std::string> yuyv_;
  std::vector<std::string> mjpeg_;
  DemoTruth truth_;
};

bool LatestIsStale(const Process& watch) {
  const std::vector<std::string> lines = WholeLines(watch.output());
  return !lines.empty() && lines.back().find("\"STALE\"") != std::string::npos;
}

int FramesEstimated(const Process& watch) {
  const std::vector<std::string> lines = WholeLines(watch.output());
  return lines.empty() ? 0 : YAML::Load(lines.back())["frame"].as<int>(-1) + 1;
}

// The camera waits for the daemon, so that the daemon sees the same frames however busy the machine is.
// After a long wait it sends one more, in case the daemon has given up on the last.
bool PlayScene(EmulatedCamera& camera, const Process& watch) {
  int estimated = -1;
  auto sent_at = std::chrono::steady_clock::now();
  return Eventually([&] {
    const auto now = std::chrono::steady_clock::now();
    const int before = std::exchange(estimated, FramesEstimated(watch));
    if (estimated > before || now - sent_at > std::chrono::seconds(3)) {
      camera.LimitFrames(camera.state().frames_sent + 1);
      sent_at = now;
    }
    return estimated >= kSceneFrames;
  });
}

void ExpectStaleUntilReplugged(EmulatedCamera& camera, const Process& watch) {
  camera.LimitFrames(INT32_MAX);
  camera.Unplug();
  ASSERT_TRUE(Eventually([&] { return LatestIsStale(watch); }));
  EXPECT_THAT(watch.output(), testing::HasSubstr("CAMERA_LOST"));
  camera.Plug();
  const auto plugged = std::chrono::steady_clock::now();
  ASSERT_TRUE(Eventually([&] { return !LatestIsStale(watch); }));
  fmt::print("back {} ms after a replug; ",
             (std::chrono::steady_clock::now() - plugged) / std::chrono::milliseconds(1));
}

// Runs the daemon on the camera, through an unplug and to a clean stop. Returns its estimates of the scene.
std::string EstimateLive(const CameraModel& model, const std::string& rig) {
  EmulatedMachine machine;
  EmulatedCamera& camera = machine.Plug(model);
  camera.LimitFrames(0);
  Daemon daemon({camera.Source(), "--rig", rig});
  const Process watch({Program("gnomon"), "watch", "--json", "--server", daemon.address()});
  EXPECT_TRUE(PlayScene(camera, watch)) << daemon.errors();
  std::string estimates = watch.output();
  ExpectStaleUntilReplugged(camera, watch);
  daemon.Signal(SIGTERM);
  EXPECT_EQ(daemon.Wait(), 0) << daemon.errors();
  EXPECT_TRUE(camera.state().kernel_driver_is_bound);
  return estimates;
}

// One test for all routes, since the scene is slow to make. The frames' real timing makes the error scatter
// by about a point from run to run, so a route that misses is run again; a fault in it would miss every time.
TEST(EmulatedZed, LightsLikeTheSameSceneFromFilesAndOutlivesAnUnplug) {
  constexpr int kMostRuns = 3;
  const Scratch scratch;
  const ZedScene scene(scratch);
  const double from_files =
      scene.LightError(RunToEnd({Program("gnomon"), "estimate", scratch / "files", "--json"}).output);
  for (const Route route : {Route::kUsbBulk, Route::kUsbIsochronous, Route::kV4l2}) {
    for (const PixelFormat format : {PixelFormat::kYuyv, PixelFormat::kMjpeg}) {
      const CameraModel model = scene.Camera(route, format);
      bool is_close = false;
      for (int run = 0; run < kMostRuns && !is_close && !HasFailure(); ++run) {
        fmt::print("{}, {}: ", NameOf(route), DescribeModes(model.modes)[0]);
        const double live = scene.LightError(EstimateLive(model, scratch / "zed.yaml"));
        fmt::print("error {:.2f} %, from files {:.2f} %\n", live, from_files);
        is_close = live < from_files + 2;
      }
      ASSERT_TRUE(is_close);
    }
  }
}

}  // namespace
}  // namespace gnomon
