#include <benchmark/benchmark.h>

#include <thread>

#include "base/picture_file.h"
#include "camera/live/live_source.h"
#include "camera/live/modes.h"
#include "camera/recording/recording_writer.h"
#include "camera/rectifier.h"
#include "service/pipeline/pipeline.h"
#include "tests/camera/support/morning.h"
#include "tests/camera/support/pictures.h"
#include "tests/camera/support/stereo_demo.h"
#include "tests/service/support/scratch.h"

namespace gnomon {
namespace {

constexpr int kBenchmarkFps = 60;

// One second of the demo scene through two distorting lenses, at 2 x 1280x720.
struct HdCamera {
  HdCamera() {
    const DemoOptions options = StereoDemoOptions({1280, 720}, kBenchmarkFps);
    DemoSource demo(options);
    const Intrinsics k = demo.rig().intrinsics.value_or(Intrinsics());
    CalibratedView view;
    view.size = options.size;
    view.right = view.left = {k, {-0.17, 0.025, 0, 0}};
    view.left_in_right = {-options.baseline_m, 0, 0};
    RigFile file;
    file.rig = demo.rig();
    file.rig.site = SiteOfMorning(std::chrono::system_clock::now());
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
  const Rectifier rectifier(camera.geometry);
  size_t next = 0;
  while (state.KeepRunning()) {
    const std::string& bytes =
        format == PixelFormat::kYuyv ? camera.yuyv[next++ % camera.yuyv.size()] : camera.mjpeg;
    benchmark::DoNotOptimize(rectifier.Rectify(camera.Capture(bytes, format)));
  }
}
BENCHMARK_CAPTURE(RectifyHdPair, Yuyv, PixelFormat::kYuyv)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(RectifyHdPair, Mjpeg, PixelFormat::kMjpeg)->Unit(benchmark::kMillisecond);

// Plays forwards and backwards at the camera's rate, whether or not anybody keeps up.
class MemoryConnection final : public CameraConnection {
 public:
  explicit MemoryConnection(int fps) : interval_(1'000'000'000 / fps) {}

  void Poll(CaptureSink& sink) override {
    const SteadyTime due = start_ + sent_ * interval_;
    std::this_thread::sleep_until(due);
    const size_t index = ToAndFro(sent_++, kBenchmarkFps);
    sink.Deliver(TheCamera().Capture(TheCamera().yuyv[index], PixelFormat::kYuyv), due);
  }

 private:
  std::chrono::nanoseconds interval_;
  SteadyTime start_ = std::chrono::steady_clock::now();
  int sent_ = 0;
};

// Leaves out the first 15 frames. The CPU time is that of all threads.
void RunLive(benchmark::State& state, int fps, const std::function<void(Frame)>& consume) {
  const auto connect = [fps](auto&&...) { return std::make_unique<MemoryConnection>(fps); };
  const auto source = MakeLiveSource(
      {.name = "memory", .geometry = TheCamera().geometry, .connection = connect(), .reconnect = connect});
  for (int frame = 0; frame < 15; ++frame) consume(AwaitFrame(*source));
  const std::int64_t dropped_before = source->DroppedFrames();
  while (state.KeepRunning()) consume(AwaitFrame(*source));
  state.counters["dropped"] = static_cast<double>(source->DroppedFrames() - dropped_before);
  state.SetItemsProcessed(state.iterations());
}

void OnAllThreads(benchmark::internal::Benchmark* benchmark) {
  benchmark->MeasureProcessCPUTime()->UseRealTime()->Unit(benchmark::kMillisecond);
}

void LiveHdPipeline(benchmark::State& state) {
  Pipeline pipeline(TheCamera().geometry.rig);
  RunLive(state, kBenchmarkFps, [&](Frame frame) { benchmark::DoNotOptimize(pipeline.Process(frame)); });
}
BENCHMARK(LiveHdPipeline)->Iterations(10 * kBenchmarkFps)->Apply(OnAllThreads);

void LiveHdRecording(benchmark::State& state) {
  const Scratch scratch;
  RecordingWriter writer(scratch.path(), TheCamera().geometry.rig, RecordingWriter::Pace::kLive);
  RunLive(state, 30, [&](const Frame& frame) { writer.Write(frame); });
}
BENCHMARK(LiveHdRecording)->Iterations(120)->Apply(OnAllThreads);

void RecordHdPair(benchmark::State& state) {
  const Scratch scratch;
  RecordingWriter writer(scratch.path(), TheCamera().geometry.rig);
  while (state.KeepRunning()) writer.Write(TheCamera().pair);
  state.SetItemsProcessed(state.iterations());
}
BENCHMARK(RecordHdPair)->Iterations(kBenchmarkFps)->Apply(OnAllThreads);

void DecodeHdPng(benchmark::State& state) {
  const std::string png = EncodePng(TheCamera().pair.left);
  while (state.KeepRunning()) benchmark::DoNotOptimize(DecodePicture(png));
}
BENCHMARK(DecodeHdPng)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace gnomon
