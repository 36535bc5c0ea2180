// Times the service as its clients see it: from a frame's arrival in the daemon to the moment that the client
// library hands it over, through TCP on loopback. Each subscriber has a connection of its own. They all share
// this process, and its cores, with the server.

#include <fmt/core.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include <list>

#include "service/client/subscriber.h"
#include "service/server/camera_session.h"
#include "service/server/estimate_message.h"
#include "service/server/rpc/rpc_server.h"
#include "simulation/demo/demo_source.h"

namespace gnomon {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr double kFps = 30;
constexpr int kWarmUpFrames = 60;
constexpr int kMeasuredFrames = 300;
constexpr int kDrawnFrames = 45;

// Any more subscribers only receive, since a thread each for reading them would crowd the cores.
constexpr int kMostTimedSubscribers = 100;

struct Scenario {
  const char* name;
  cv::Size size;
  int estimate_subscribers = 0;
  int frame_subscribers = 0;
  std::optional<float> max_rate_hz{};
};

/// A camera that shows frames drawn beforehand, forwards and backwards, and stamps each as it delivers it.
class ReplayedCamera : public FrameSource {
 public:
  explicit ReplayedCamera(cv::Size size) {
    DemoOptions options;
    options.size = size;
    DemoSource demo(options);
    rig_ = demo.rig();
    for (int index = 0; index < kDrawnFrames; ++index) frames_.push_back(demo.Next());
  }

  const Rig& rig() const override { return rig_; }
  bool IsLive() const override { return true; }
  std::int64_t DroppedFrames() const override { return dropped_; }

  Reading Read(const std::stop_token& /*stop*/) override {
    if (index_ == kWarmUpFrames + kMeasuredFrames) return EndOfSource();
    const auto period = std::chrono::round<Clock::duration>(std::chrono::duration<double>(1 / kFps));
    due_ = index_ == 0 ? Clock::now() : due_ + period;
    for (; due_ + period < Clock::now(); due_ += period) dropped_ += index_ >= kWarmUpFrames ? 1 : 0;
    std::this_thread::sleep_until(due_);
    Frame frame =
        frames_[static_cast<std::size_t>(std::abs(index_ % (2 * kDrawnFrames - 2) - (kDrawnFrames - 1)))];
    frame.index = index_++;
    frame.captured.elapsed = Clock::now().time_since_epoch();
    return frame;
  }

 private:
  Rig rig_;
  std::vector<Frame> frames_;
  int index_ = 0;
  std::int64_t dropped_ = 0;
  Clock::time_point due_;
};

const v1::Estimate& EstimateIn(const v1::Estimate& estimate) { return estimate; }
const v1::Estimate& EstimateIn(const v1::Frame& frame) { return frame.estimate(); }

template <class Message>
class TimedClients {
 public:
  TimedClients(int count, const std::string& address, const SubscriberOptions& options) {
    for (int i = 0; i < count; ++i) {
      Subscriber<Message>& subscriber = subscribers_.emplace_back(Connection({.address = address}), options);
      if (i < kMostTimedSubscribers)
        readers_.emplace_back(Read, std::ref(subscriber), std::ref(delays_.emplace_back()));
    }
  }

  /// Waits for the end of the streams.
  std::vector<double> SortedDelaysMs() {
    readers_.clear();
    std::vector<double> all;
    for (const std::vector<double>& delays : delays_) all.insert(all.end(), delays.begin(), delays.end());
    std::ranges::sort(all);
    return all;
  }

 private:
  static void Read(Subscriber<Message>& subscriber, std::vector<double>& delays_ms) {
    while (subscriber.state() != StreamState::kEnded) {
      const auto message = subscriber.Next(1s);
      if (!message || EstimateIn(*message).frame() < kWarmUpFrames) continue;
      const auto delay = Clock::now().time_since_epoch() - FromMessage(EstimateIn(*message).elapsed());
      delays_ms.push_back(std::chrono::duration<double, std::milli>(delay).count());
    }
  }

  std::list<Subscriber<Message>> subscribers_;
  std::list<std::vector<double>> delays_;
  std::list<std::jthread> readers_;
};

void Measure(const Scenario& scenario) {
  CameraSession session(std::make_unique<ReplayedCamera>(scenario.size), {});
  const RpcServer server(session, nullptr, {.address = "127.0.0.1:0"});
  TimedClients<v1::Estimate> estimates(scenario.estimate_subscribers, server.address(),
                                       {.max_rate_hz = scenario.max_rate_hz});
  TimedClients<v1::Frame> frames(scenario.frame_subscribers, server.address(), {});
  const int subscribers = scenario.estimate_subscribers + scenario.frame_subscribers;
  while (session.estimates().size() + session.frames().size() < subscribers)
    std::this_thread::sleep_for(10ms);
  session.Run({});
  session.End({Ending::Kind::kFinished});

  const v1::DaemonStatus status = session.Status();
  const std::chrono::duration<double, std::milli> pipeline = session.statistics().total_times().estimation;
  fmt::print("{:18} {:>9} {:11.2f} {:8}", scenario.name,
             fmt::format("{}x{}", status.width(), status.height()),
             pipeline.count() / static_cast<double>(status.frames()), status.dropped_frames());
  const std::vector<double> delays =
      scenario.frame_subscribers > 0 ? frames.SortedDelaysMs() : estimates.SortedDelaysMs();
  if (!delays.empty()) {
    const double each = static_cast<double>(delays.size()) / std::min(subscribers, kMostTimedSubscribers);
    const double seconds = static_cast<double>(kMeasuredFrames + status.dropped_frames()) / kFps;
    fmt::print(" {:10.1f} {:10.2f} {:8.2f}", each / seconds, delays[delays.size() / 2],
               delays[delays.size() * 99 / 100]);
  }
  fmt::print("\n");
  std::fflush(stdout);
}

}  // namespace
}  // namespace gnomon

/// An argument picks the scenarios whose names begin with it.
int main(int argc, char** argv) try {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
  spdlog::set_level(spdlog::level::err);
  fmt::print("{:18} {:>9} {:>11} {:>8} {:>10} {:>10} {:>8}\n", "subscribers", "picture", "pipeline ms",
             "dropped", "received/s", "median ms", "p99 ms");
  const cv::Size small(640, 480);
  for (const gnomon::Scenario& scenario :
       std::initializer_list<gnomon::Scenario>{{"none", small},
                                               {"estimates 1", small, 1},
                                               {"estimates 100", small, 100},
                                               {"crowd 1000, 10 Hz", small, 1000, 0, 10},
                                               {"frames 1", small, 0, 1},
                                               {"frames 8", small, 0, 8},
                                               {"large frames 1", {2208, 1242}, 0, 1}}) {
    if (argc < 2 || std::string_view(scenario.name).starts_with(argv[1])) gnomon::Measure(scenario);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
