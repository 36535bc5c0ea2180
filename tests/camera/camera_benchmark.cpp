#include <benchmark/benchmark.h>

#include <thread>

#include "camera/files/picture_file.h"
#include "camera/live/live_source.h"
#include "camera/live/modes.h"
#include "camera/optics.h"
#include "camera/recording/recording_writer.h"
#include "service/demo/demo_source.h"
#include "service/server/pipeline.h"
#include "tests/camera/support/morning.h"
#include "tests/camera/support/pictures.h"
#include "tests/service/support/scratch.h"

namespace gnomon {
namespace {

constexpr int kBenchmarkFps = 60;

// One second of the demo scene through two distorting lenses, at 2 x 1280x720.
struct HdCamera {
  HdCamera() {
    DemoOptions options;
    options.size = {1280, 720};
    options.depth = DemoOptions::Depth::kRightPicture;
    options.baseline_m = 0.12;
    options.fps = kBenchmarkFps;
    options.start = std::chrono::system_clock::now();
    options.site = SiteOfMorning(options.start);
    DemoSource demo(options);
    const Intrinsics k = demo.rig().intrinsics.value_or(Intrinsics());
    CalibratedView view;
    view.size = options.size;
    view.right = view.left = {k, {-0.17, 0.025, 0, 0}};
    view.left_in_right = {-options.baseline_m, 0, 0};
    RigFile file;
    file.rig = demo.rig();
    file.calibration = {.name = "", .views = {view}, .doubt = ""};
    geometry = FitGeometry(file, mode.size, DepthInput::kNone);

    const LensView lens(view.left, cv::Matx33d::eye(), k, options.size);
    for (int index = 0; index < kBenchmarkFps; ++index) {
      pair = demo.Next();
      const cv::Mat3b both = SideBySide(lens.Of(pair.left), lens.Of(pair.right));
      yuyv.push_back(YuyvBytes(both));
      if (index == 0) mjpeg = MjpegBytes(both);
    }
  }

  // As a driver's buffer is copied.
  RawPicture Capture(const std::string& bytes, PixelFormat format) const {
    const std::span data(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
    return CopyFrame(data, 0, {format, mode.size}, {}).value_or(RawPicture());
  }

  CameraMode mode{PixelFormat::kYuyv, {2560, 720}, kBenchmarkFps};
  Geometry geometry;
  Frame pair;
  std::vector<std::string> yuyv;
  std::string mjpeg;
};

const HdCamera& TheCamera() {
  static const HdCamera camera;
  return camera;
}

void RectifyHdPair(benchmark::State& state, PixelFormat format) {
  const HdCamera& camera = TheCamera();
  const Optics optics(camera.geometry);
  size_t next = 0;
  while (state.KeepRunning()) {
    const std::string& bytes =
        format == PixelFormat::kYuyv ? camera.yuyv[next++ % camera.yuyv.size()] : camera.mjpeg;
    benchmark::DoNotOptimize(optics.Develop(camera.Capture(bytes, format)));
  }
}
BENCHMARK_CAPTURE(RectifyHdPair, Yuyv, PixelFormat::kYuyv)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(RectifyHdPair, Mjpeg, PixelFormat::kMjpeg)->Unit(benchmark::kMillisecond);

// Plays forwards and backwards at the camera's rate, whether or not anybody keeps up.
class MemoryConnection final : public CameraConnection {
 public:
  void Poll(CaptureSink& sink) override {
    constexpr int kLast = kBenchmarkFps - 1;
    const SteadyTime due = start_ + sent_ * std::chrono::nanoseconds(1'000'000'000 / kBenchmarkFps);
    std::this_thread::sleep_until(due);
    const auto index = static_cast<size_t>(kLast - std::abs(sent_++ % (2 * kLast) - kLast));
    sink.Deliver(TheCamera().Capture(TheCamera().yuyv[index], PixelFormat::kYuyv), due);
  }

 private:
  SteadyTime start_ = std::chrono::steady_clock::now();
  int sent_ = 0;
};

// The daemon's whole path, for 10 s after the first 15 frames. The CPU time is that of all threads.
void LiveHdPipeline(benchmark::State& state) {
  const auto connect = [](auto&&...) { return std::make_unique<MemoryConnection>(); };
  Geometry geometry = TheCamera().geometry;
  Pipeline pipeline(geometry.rig);
  const auto source = MakeLiveSource(
      {.name = "memory", .geometry = std::move(geometry), .connection = connect(), .reconnect = connect});
  const auto process = [&] {
    Frame frame = AwaitFrame(*source);
    benchmark::DoNotOptimize(pipeline.Process(frame));
  };
  for (int frame = 0; frame < 15; ++frame) process();
  const std::int64_t dropped_before = source->DroppedFrames();
  while (state.KeepRunning()) process();
  state.counters["dropped"] = static_cast<double>(source->DroppedFrames() - dropped_before);
  state.SetItemsProcessed(state.iterations());
}
BENCHMARK(LiveHdPipeline)
    ->Iterations(10 * kBenchmarkFps)
    ->MeasureProcessCPUTime()
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);

void RecordHdPair(benchmark::State& state) {
  const Scratch scratch;
  RecordingWriter writer(scratch.path(), TheCamera().geometry.rig);
  while (state.KeepRunning()) writer.Write(TheCamera().pair);
  state.SetItemsProcessed(state.iterations());
  state.counters["MB_per_frame"] = 2e-6 * static_cast<double>(EncodePng(TheCamera().pair.left).size());
}
BENCHMARK(RecordHdPair)
    ->Iterations(kBenchmarkFps)
    ->MeasureProcessCPUTime()
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);

void DecodeHdPng(benchmark::State& state) {
  const std::string png = EncodePng(TheCamera().pair.left);
  while (state.KeepRunning()) benchmark::DoNotOptimize(DecodePicture(png));
}
BENCHMARK(DecodeHdPng)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace gnomon
