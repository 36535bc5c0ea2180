#include <gmock/gmock.h>

#include <csignal>
#include <list>

#include "base/fail.h"
#include "service/server/camera_session.h"
#include "service/server/estimate_message.h"
#include "service/server/frame_message.h"
#include "service/server/hosted_service.h"
#include "service/server/push_source.h"
#include "service/server/rpc/rpc_server.h"
#include "tests/service/support/fixtures.h"
#include "tests/service/support/pusher.h"
#include "tests/service/support/samples.h"

namespace gnomon {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

/// The real server on a real port, to which the test itself hands estimates and frames.
class TestServer {
 public:
  explicit TestServer(cv::Size size = {8, 6}, const SubscriberLimits& limits = {},
                      const std::string& address = "127.0.0.1:0")
      : session_(std::make_unique<PushSource>(StereoRig(size)), {.limits = limits}),
        server_(session_, nullptr, {.address = address}) {}

  const std::string& address() const { return server_.address(); }
  Connection Connect() const { return Connection({.address = address()}); }
  CameraSession& session() { return session_; }

  void Publish(std::int64_t index, float sun_gain = 1) {
    session_.estimates().Publish(Numbered(index, sun_gain));
  }

  /// Whether anybody took it.
  bool Offer(const Frame& frame, std::int64_t index) {
    bool taken = false;
    session_.frames().Offer(Numbered(index, 1), [&] {
      taken = true;
      const cv::Size size = frame.left.size();
      return std::pair(frame, SceneMaps{frame.disparity, cv::Mat1b(size, 255), cv::Mat1b(size, 0)});
    });
    return taken;
  }

 private:
  static SharedPublication Numbered(std::int64_t index, float sun_gain) {
    Estimate estimate = SunnyEstimate(sun_gain, index * 1s);
    estimate.frame = index;
    return std::make_shared<Publication>(estimate, false);
  }

  CameraSession session_;
  RpcServer server_;
};

v1::Estimate EstimateOfFrame(EstimateSubscriber& subscriber, std::int64_t index) {
  return NextWhere(subscriber, [&](const v1::Estimate& estimate) { return estimate.frame() == index; });
}

TEST(EstimateStream, SaysWaitingBeforeTheFirstFrame) {
  const TestServer server;
  EXPECT_EQ(ToJson(server.Connect().GetEstimate()), R"({"status":"WAITING"})");
  EXPECT_THAT(ErrorOf([&] { server.Connect().Inspect(); }), HasSubstr("no frame yet"));
  EXPECT_THAT(ErrorOf([&] { server.Connect().Hold(); }), HasSubstr("no light"));
  EXPECT_THAT(ErrorOf([&] { server.Connect().Release(600'001ms); }), HasSubstr("outside 0..600"));
}

TEST(EstimateStream, ASlowReaderGetsTheNewest) {
  TestServer server;
  EstimateSubscriber subscriber(server.Connect());
  NextOf(subscriber);
  for (int index = 1; index <= 500; ++index) server.Publish(index);
  ASSERT_TRUE(Eventually([&] { return subscriber.Latest()->frame() == 500; }));
  EXPECT_EQ(NextOf(subscriber).frame(), 500);
  EXPECT_EQ(subscriber.Next(0ms), nullptr);
}

TEST(EstimateStream, AStoppedProcessWakesToFewOldEstimates) {
  TestServer server;
  server.Publish(0);
  Process watch({Program("gnomon"), "watch", "--json", "--server", server.address()});
  ASSERT_TRUE(Eventually([&] { return !watch.output().empty(); }));
  watch.Signal(SIGSTOP);
  EstimateSubscriber awake(server.Connect());
  for (int index = 1; index <= 400; ++index) {
    server.Publish(index);
    while (awake.Latest() == nullptr || awake.Latest()->frame() != index) awake.Next(100ms);
  }
  watch.Signal(SIGCONT);
  ASSERT_TRUE(Eventually([&] { return watch.output().find(R"("frame":"400")") != std::string::npos; }));
  EXPECT_LT(WholeLines(watch.output()).size(), 30);
}

TEST(EstimateStream, EachSubscriberGetsItsOwnRateAndSmoothing) {
  TestServer server;
  server.Publish(0, 1);
  EstimateSubscriber plain(server.Connect());
  EstimateSubscriber smooth(server.Connect(), {.smoothing = 2s});
  EstimateSubscriber slow(server.Connect(), {.max_rate_hz = 0.001F});
  for (EstimateSubscriber* subscriber : {&plain, &smooth, &slow}) NextOf(*subscriber);
  server.Publish(2, 0);
  EXPECT_EQ(EstimateOfFrame(plain, 2).sun().irradiance().g(), 0);
  EXPECT_NEAR(EstimateOfFrame(smooth, 2).sun().irradiance().g(), 4 * std::exp(-1), 1e-4);
  server.session().End({Ending::Kind::kFinished});
  ASSERT_TRUE(Eventually([&] { return slow.state() == StreamState::kEnded; }));
  EXPECT_EQ(slow.Latest()->frame(), 0);
}

TEST(EstimateStream, BadTermsAreRefusedByName) {
  const TestServer server;
  EstimateSubscriber nan_rate(server.Connect(), {.max_rate_hz = NAN});
  EXPECT_THAT(ErrorOf([&] { NextOf(nan_rate); }), HasSubstr("max_rate is nan"));
  FrameSubscriber long_smoothing(server.Connect(), {.smoothing = 61s});
  EXPECT_THAT(ErrorOf([&] { NextOf(long_smoothing); }), HasSubstr("smoothing is 61 s, outside 0..60"));
}

TEST(EstimateStream, ServesAsManyAsItsLimitButNotAllToOneClient) {
  constexpr int kLimit = 100;
  TestServer server({8, 6}, {.estimate_subscribers = kLimit, .frame_subscribers = 0});
  const Connection connection = server.Connect();
  std::list<EstimateSubscriber> subscribers;
  for (int i = 0; i < 75; ++i) subscribers.emplace_back(connection);
  ASSERT_TRUE(Eventually([&] { return server.session().estimates().size() == 75; }));
  EXPECT_THAT(ErrorOf([&] {
                EstimateSubscriber greedy(connection);
                NextOf(greedy);
              }),
              HasSubstr("75 estimate subscribers for one client"));
  const Connection other = server.Connect();
  while (subscribers.size() < kLimit) subscribers.emplace_back(other);
  server.Publish(7);
  for (EstimateSubscriber& subscriber : subscribers) EstimateOfFrame(subscriber, 7);

  EstimateSubscriber extra(connection);
  EXPECT_THAT(ErrorOf([&] { NextOf(extra); }), HasSubstr("limit of 100 estimate subscribers"));
  FrameSubscriber frames(connection);
  EXPECT_THAT(ErrorOf([&] { NextOf(frames); }), HasSubstr("limits.frame_subscribers"));
  subscribers.pop_front();
  EXPECT_TRUE(Eventually([&] { return extra.Latest() != nullptr; }));
}

TEST(EstimateStream, AClientKeepsItsLightAndOutlastsARestart) {
  std::optional<TestServer> server(std::in_place);
  const std::string address = server->address();
  const Connection caller = server->Connect();
  EstimateSubscriber subscriber(server->Connect());
  server->Publish(5);
  EstimateOfFrame(subscriber, 5);
  EXPECT_EQ(caller.GetEstimate().frame(), 5);

  server.reset();
  ASSERT_TRUE(Eventually([&] { return subscriber.state() == StreamState::kConnecting; }));
  EXPECT_THAT(subscriber.problem(), HasSubstr("cannot reach gnomond at " + address));
  EXPECT_EQ(subscriber.Latest()->frame(), 5);

  server.emplace(cv::Size(8, 6), SubscriberLimits(), address);
  server->Publish(1);
  EstimateOfFrame(subscriber, 1);
  EXPECT_EQ(subscriber.state(), StreamState::kConnected);
  EXPECT_TRUE(Eventually([&] { return ErrorOf([&] { caller.GetEstimate(); }).empty(); }));
}

TEST(FrameStream, MakesNoMapsWhenNobodyAsks) {
  TestServer server;
  const EstimateSubscriber subscriber(server.Connect());
  EXPECT_FALSE(server.Offer(NoiseFrame({8, 6}), 0));
}

TEST(FrameStream, CarriesTheLargestCameraWithItsOwnEstimate) {
  const Frame frame = NoiseFrame({2208, 1242});
  TestServer server(frame.left.size());
  FrameSubscriber subscriber(server.Connect());
  ASSERT_TRUE(Eventually([&] { return server.Offer(frame, 42); }));
  const v1::Frame message = NextOf(subscriber);
  EXPECT_EQ(message.estimate().frame(), 42);
  EXPECT_TRUE(SamePixels(FromMessage(message).left, frame.left));
  EXPECT_TRUE(SamePixels(FromMessage(message).disparity, frame.disparity));
  EXPECT_EQ(message.sunlit().data(), std::string(frame.left.total(), '\xFF'));
}

TEST(FrameStream, AReaderThatTakesNothingCostsEightFrames) {
  TestServer server;
  const Frame frame = NoiseFrame({8, 6});
  FrameSubscriber subscriber(server.Connect(), {.in_order = true});
  for (int index = 0; index < kMaxOpenFrameRequests; ++index) {
    ASSERT_TRUE(Eventually([&] { return server.Offer(frame, index); }));
  }
  ASSERT_TRUE(
      Eventually([&] { return subscriber.Latest() && subscriber.Latest()->estimate().frame() == 7; }));
  EXPECT_FALSE(server.Offer(frame, 8));
  EXPECT_EQ(NextOf(subscriber).estimate().frame(), 0);
  EXPECT_TRUE(Eventually([&] { return server.Offer(frame, 9); }));
}

/// Gives `count` frames, and then ends or fails.
class ShortSource : public FrameSource {
 public:
  ShortSource(int count, bool fails) : count_(count), fails_(fails) {}

  const Rig& rig() const override { return rig_; }

  Reading Read(const std::stop_token& /*stop*/) override {
    if (next_ == count_ && fails_) Fail("picture {} is damaged", next_);
    if (next_ == count_) return EndOfSource();
    Frame frame = NoiseFrame(rig_.size);
    frame.index = next_++;
    frame.captured.elapsed = 5s + frame.index * 20ms;
    return frame;
  }

 private:
  Rig rig_ = StereoRig({64, 48});
  int count_;
  bool fails_;
  int next_ = 0;
};

TEST(HostedService, GivesEveryFrameInOrderAndEnds) {
  const HostedService service(std::make_unique<ShortSource>(50, false), "short");
  FrameSubscriber frames(service.connection(), {.in_order = true});
  for (int index = 0; index < 50; ++index) EXPECT_EQ(NextOf(frames).estimate().frame(), index);
  EXPECT_TRUE(Eventually([&] { return frames.state() == StreamState::kEnded; }));
}

TEST(HostedService, ThrowsTheSourcesErrorAfterTheLastGoodFrame) {
  const HostedService service(std::make_unique<ShortSource>(3, true), "short");
  FrameSubscriber frames(service.connection(), {.in_order = true});
  for (int index = 0; index < 3; ++index) EXPECT_EQ(NextOf(frames).estimate().frame(), index);
  EXPECT_EQ(ErrorOf([&] { NextOf(frames); }), "picture 3 is damaged");
}

TEST(Playback, ALoopRunsOnInIndexAndTimeAndIsNeverEarly) {
  const auto open = [] { return std::make_unique<ShortSource>(3, false); };
  const std::unique_ptr<FrameSource> source = Paced(Looped(open(), open));
  const auto started = std::chrono::steady_clock::now();
  for (int index = 0; index < 8; ++index) {
    const Frame frame = std::get<Frame>(source->Read({}));
    EXPECT_EQ(frame.index, index);
    EXPECT_EQ(frame.captured.elapsed, 5s + index * 20ms);
    EXPECT_GE(std::chrono::steady_clock::now() - started, index * 20ms);
  }
}

TEST(Pipeline, WarnsWhenTheRowsOfTheEyesHaveDriftedApart) {
  DemoOptions options = SmallDemo();
  options.depth = DemoOptions::Depth::kRightPicture;
  DemoSource demo(options);
  const Frame pair = demo.Next();
  for (const int rows_apart : {0, 2}) {
    Pipeline pipeline(demo.rig());
    Frame frame = pair;
    frame.right = pair.right.clone();
    pair.right.rowRange(rows_apart, 240).copyTo(frame.right.rowRange(0, 240 - rows_apart));
    Estimate estimate;
    for (int index = 0; index < 60; ++index) {
      frame.disparity.release();
      estimate = pipeline.Process(frame);
    }
    EXPECT_FALSE(frame.disparity.empty());
    EXPECT_EQ(HasWarning(ToMessage(estimate), v1::Warning::CALIBRATION_DRIFTED), rows_apart > 0);
  }
}

}  // namespace
}  // namespace gnomon
