#include "camera/live/live_source.h"

#include <gmock/gmock.h>

#include <atomic>
#include <thread>

#include "tests/camera/support/pictures.h"
#include "tests/service/support/scratch.h"

namespace gnomon {
namespace {

using namespace std::chrono_literals;

// Sends `count` frames at once, each filled with its number, and as if captured 1 ms apart.
class Burst final : public CameraConnection {
 public:
  explicit Burst(int count) : count_(count) {}

  void Poll(CaptureSink& sink) override {
    if (sent_ == 0) start_ = std::chrono::steady_clock::now();
    for (; sent_ < count_; ++sent_)
      sink.Deliver({cv::Mat(8, 16, CV_8UC3, cv::Scalar::all(sent_))}, start_ + (sent_ + 1) * 1ms);
    std::this_thread::sleep_for(5ms);
  }

 private:
  int count_;
  int sent_ = 0;
  SteadyTime start_;
};

std::unique_ptr<FrameSource> SourceOfBurst(int count) {
  return MakeLiveSource({.name = "burst",
                         .geometry = FitGeometry({}, {16, 8}, DepthInput::kNone),
                         .connection = std::make_unique<Burst>(count),
                         .reconnect = [](const CaptureSink&) { return std::make_unique<Burst>(0); }});
}

TEST(LiveSourceTest, GivesTheNewestFrameStampedAtCaptureAndCountsTheRest) {
  const UtcTime before = std::chrono::system_clock::now();
  const auto source = SourceOfBurst(100);
  ASSERT_TRUE(Eventually([&] { return source->DroppedFrames() == 99; }));
  const Frame frame = AwaitFrame(*source);
  EXPECT_EQ(frame.left(0, 0)[0], 99);
  EXPECT_EQ(frame.index, 0);
  EXPECT_GE(frame.captured.elapsed, 100ms);
  EXPECT_GE(frame.captured.utc, before + 90ms);
  EXPECT_EQ(AwaitOutage(*source).cause, "burst: no frames are coming");
}

TEST(LiveSourceTest, AStopEndsTheWait) {
  const std::stop_source stop;
  stop.request_stop();
  EXPECT_TRUE(std::holds_alternative<EndOfSource>(SourceOfBurst(0)->Read(stop.get_token())));
}

// Sends a frame whenever it is told to, as if that had been captured at the start.
class Latecomer final : public CameraConnection {
 public:
  explicit Latecomer(std::atomic<int>& width) : width_(width) {}

  void Poll(CaptureSink& sink) override {
    if (const int width = width_.exchange(0))
      sink.Deliver({cv::Mat(width / 2, width, CV_8UC3, cv::Scalar::all(9))}, {});
    std::this_thread::sleep_for(5ms);
  }

 private:
  std::atomic<int>& width_;
};

TEST(LiveSourceTest, TimeNeverStepsBackAndAnotherSizeIsScaled) {
  std::atomic<int> width = 0;
  const auto connect = [&](auto&&...) { return std::make_unique<Latecomer>(width); };
  const auto source = MakeLiveSource({.name = "late",
                                      .geometry = FitGeometry({}, {16, 8}, DepthInput::kNone),
                                      .connection = connect(),
                                      .reconnect = connect});
  const Outage outage = AwaitOutage(*source);
  width = 64;
  const Frame frame = AwaitFrame(*source);
  EXPECT_GT(frame.captured.elapsed, outage.noticed.elapsed);
  EXPECT_EQ(MeanDifference(frame.left, cv::Mat(8, 16, CV_8UC3, cv::Scalar::all(9))), 0);
}

}  // namespace
}  // namespace gnomon
