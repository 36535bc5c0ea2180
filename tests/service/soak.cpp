// gnomon-soak [MINUTES [SEED]]: runs the real gnomond on loopback while clients come, stall and die and its
// source fails. It passes if the daemon stays up, keeps giving sound light, and keeps its memory, descriptors
// and threads flat.

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <fstream>
#include <future>
#include <map>
#include <random>

#include "base/fail.h"
#include "service/server/estimate_message.h"
#include "tests/service/support/fixtures.h"
#include "tests/service/support/pusher.h"
#include "tests/service/support/udp.h"

namespace gnomon {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr int kClientPlaces = 12;
constexpr int kSamples = 30;

// The median of the last third of the samples may exceed that of the middle third by this much.
constexpr double kAllowedGrowthMb = 2;
constexpr double kAllowedGrowthInHandles = 8;

int Below(int count, std::mt19937& random) { return std::uniform_int_distribution(0, count - 1)(random); }

void TakeFrames(const std::string& address, bool in_order) {
  FrameSubscriber frames(Connection({.address = address}), {.in_order = in_order});
  while (frames.state() != StreamState::kEnded) frames.Next(1s);
}

/// A camera that works for up to a minute at a time, and then fails in one of several ways.
void RunFailingCamera(const Connection& daemon, DemoSource& demo, unsigned seed,
                      const std::atomic<bool>& done) {
  std::mt19937 random(seed);
  while (!done) {
    Pusher pusher(daemon);
    const int failure = Below(5, random);
    v1::PushedFrame frame;
    for (int left = 50 + Below(550, random); left > 0 && !done; --left) {
      frame = ToPushedFrame(demo.Next());
      if (failure == 0 && left < 20) std::ranges::fill(*frame.mutable_picture()->mutable_data(), 0);
      if (failure == 1 && left < 20) frame.mutable_time()->set_seconds(Below(2'000'000'000, random));
      pusher.Push(frame);
      std::this_thread::sleep_for(100ms);
    }
    if (failure == 2) std::this_thread::sleep_for(4s);  // Stalls.
    if (failure == 3) {
      frame.mutable_picture()->mutable_data()->resize(100);
      pusher.Push(frame);
      pusher.Finish();
      std::this_thread::sleep_for(2s);
    }
  }
}

class Soak {
 public:
  explicit Soak(unsigned seed) : random_(seed) {}

  void Run(std::chrono::duration<double> length) {
    std::atomic<bool> done = false;
    auto camera = std::async(std::launch::async, RunFailingCamera, connection_, std::ref(demo_), random_(),
                             std::ref(done));
    const std::shared_ptr<void> stop_camera(nullptr, [&](void*) { done = true; });
    const Clock::time_point start = Clock::now();
    for (int sample = 1; sample <= kSamples; ++sample) {
      for (; Clock::now() - start < length * sample / kSamples; std::this_thread::sleep_for(250ms)) {
        if (daemon_.HasEnded()) Fail("the daemon has ended:\n{}", daemon_.errors());
        DisturbAClient();
        Operate();
        CheckEstimates();
      }
      Sample(sample);
    }
    done = true;
    camera.get();
    Judge();
  }

 private:
  static DemoOptions TinyDemo() {
    DemoOptions options = SmallDemo();
    options.size = {240, 180};
    return options;
  }

  void DisturbAClient() {
    std::unique_ptr<Process>& client = clients_[static_cast<std::size_t>(Below(kClientPlaces, random_))];
    if (client && !client->HasEnded()) {
      const std::array signals = {SIGSTOP, SIGCONT, SIGKILL, SIGINT, 0, 0};
      client->Signal(signals[static_cast<std::size_t>(Below(signals.size(), random_))]);
      return;
    }
    const std::string smoothing = std::to_string(Below(5, random_));
    const std::array<Arguments, 4> kinds = {{
        {Program("gnomon"), "watch", "--server", daemon_.address(), "--smooth", smoothing},
        {"curl", "--silent", "--noproxy", "*", url_ + "s?smoothing=" + smoothing},
        {Program("gnomon-soak"), "newest-frames", daemon_.address()},
        {Program("gnomon-soak"), "all-frames", daemon_.address()},
    }};
    client = std::make_unique<Process>(kinds[static_cast<std::size_t>(Below(kinds.size(), random_))]);
    ++clients_started_;
  }

  /// The calls may be refused, as a hold is when there is no light.
  void Operate() {
    const int choice = Below(1000, random_);
    ErrorOf([&] {
      if (choice < 2) connection_.Reset();
      if (choice >= 10 && choice < 15) connection_.Hold();
      if (choice >= 20 && choice < 50) connection_.Release(2s);
      if (choice >= 100 && choice < 130) connection_.Inspect();
    });
    if (choice == 200) {
      const bool is_stated = Below(2, random_) == 0;
      Rig rig = demo_.rig();
      rig.ground_albedo = is_stated ? std::optional(0.3F) : std::nullopt;
      rig.response_origin = is_stated ? ResponseOrigin::kStated : ResponseOrigin::kUnknown;
      scratch_.Write("rig.yaml", RigFileText(rig));
    }
    if (choice >= 980) RunToEnd({"curl", "--silent", "--noproxy", "*", metrics_url_});
  }

  void CheckEstimates() {
    while (const auto estimate = estimates_.Next({})) {
      ++statuses_[v1::Estimate::Status_Name(estimate->status())];
      const std::string json = ToJson(*estimate);
      const float least = FromMessage(estimate->sun().irradiance())
                              .min(FromMessage(estimate->sky().irradiance()))
                              .min(FromMessage(estimate->shadow()))
                              .minCoeff();
      if (least < 0 || json.find("NaN") != std::string::npos || json.find("Infinity") != std::string::npos) {
        Fail("unsound light: {}", json);
      }
    }
  }

  void Sample(int number) {
    const std::filesystem::path process = fmt::format("/proc/{}", daemon_.id());
    const auto entries = [&](const char* folder) {
      return static_cast<double>(std::distance(std::filesystem::directory_iterator(process / folder), {}));
    };
    double all_pages = 0;
    double resident_pages = 0;
    std::ifstream(process / "statm") >> all_pages >> resident_pages;
    samples_.push_back({resident_pages * getpagesize() / 1e6, entries("fd"), entries("task")});
    fmt::print("{:2}/{}: {:.1f} MB, {} descriptors, {} threads, {} clients so far\n", number, kSamples,
               samples_.back()[0], samples_.back()[1], samples_.back()[2], clients_started_);
    std::fflush(stdout);
  }

  double MedianOfThird(std::size_t third, std::size_t column) const {
    std::array<double, kSamples / 3> values{};
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = samples_[third * values.size() + i][column];
    std::ranges::sort(values);
    return values[values.size() / 2];
  }

  void Judge() {
    for (const auto& [status, count] : statuses_) fmt::print("{}: {} estimates\n", status, count);
    if (!statuses_.contains("MEASURED") || !statuses_.contains("STALE")) Fail("a status never came");
    const std::array names = {"MB", "descriptors", "threads"};
    for (std::size_t column = 0; column < names.size(); ++column) {
      const double growth = MedianOfThird(2, column) - MedianOfThird(1, column);
      fmt::print("growth from the middle third to the last: {:.1f} {}\n", growth, names[column]);
      if (growth > (column == 0 ? kAllowedGrowthMb : kAllowedGrowthInHandles)) Fail("that is not flat");
    }
    daemon_.Signal(SIGTERM);
    if (daemon_.Wait() != 0) Fail("the daemon did not stop cleanly:\n{}", daemon_.errors());
    fmt::print("passed\n");
  }

  std::mt19937 random_;
  const Scratch scratch_;
  DemoSource demo_{TinyDemo()};
  const UdpPort osc_port_;
  Daemon daemon_{{"push", "--rig", scratch_.Write("rig.yaml", RigFileText(demo_.rig())), "--state-folder",
                  scratch_ / "state", "--http=127.0.0.1:0", "--metrics=127.0.0.1:0",
                  "--osc=127.0.0.1:" + osc_port_.number(), "--osc-convention=unity"}};
  const std::string url_ = daemon_.WordInLogAfter("estimates at ");
  const std::string metrics_url_ = daemon_.WordInLogAfter("metrics at ");
  const Connection connection_{{.address = daemon_.address()}};
  EstimateSubscriber estimates_{connection_, {.in_order = true}};
  std::array<std::unique_ptr<Process>, kClientPlaces> clients_;
  int clients_started_ = 0;
  std::map<std::string, int> statuses_;
  std::vector<std::array<double, 3>> samples_;
};

}  // namespace
}  // namespace gnomon

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() == 2 && words[0].ends_with("-frames")) {  // It is also its own frame client.
    gnomon::TakeFrames(words[1], words[0] == "all-frames");
    return 0;
  }
  const std::chrono::duration<double> length(60 * (words.empty() ? 30 : std::stod(words[0])));
  gnomon::Soak(words.size() < 2 ? 1U : static_cast<unsigned>(std::stoul(words[1]))).Run(length);
} catch (const std::exception& error) {
  std::fprintf(stderr, "failed: %s\n", error.what());
  return 1;
}
