#include "service/server/daemon/daemon.h"

#include <malloc.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>
#include <systemd/sd-daemon.h>

#include <cstdlib>
#include <future>

#include "base/fail.h"
#include "camera/open_source.h"
#include "camera/rectifier.h"
#include "camera/usb/usb_source.h"
#include "service/pipeline/rig_follower.h"
#include "service/server/camera_session.h"
#include "service/server/daemon/http_endpoint.h"
#include "service/server/daemon/metrics.h"
#include "service/server/daemon/osc_output.h"
#include "service/server/daemon/state_files.h"
#include "service/server/push_source.h"
#include "service/server/rpc/rpc_server.h"

namespace gnomon {
namespace {

using namespace std::chrono_literals;

constexpr auto kHousekeepingInterval = 500ms;
constexpr auto kSignalCheckInterval = 50ms;

// How often freed memory goes back to the system.
constexpr int kRoundsBetweenTrims = 60;

// A live source reports even an outage twice a second. Past this, it or the pipeline hangs.
constexpr auto kLongestHealthySilence = 10s;

// For the last messages to reach the clients.
constexpr auto kGraceAtEnd = 2s;
constexpr auto kGraceAtStop = 100ms;

// Of the second that a stop may take, this leaves the system time to close thousands of sockets.
constexpr auto kExitDeadline = 700ms;

struct DaemonSource {
  std::unique_ptr<FrameSource> frames;
  std::shared_ptr<PushSource> push;  ///< Null unless it is behind `frames`.
};

Geometry GeometryForPush(const RigFile& file) {
  if (file.rig.size.empty()) Fail("the source push needs camera.width and camera.height in {}", file.Name());
  return FitRectified(file, file.rig.size, file.rig.baseline_m ? DepthInput::kDisparity : DepthInput::kNone);
}

DaemonSource OpenDaemonSource(const DaemonConfig& config) {
  SourceName name = config.name;
  name.login_file = LoginFileFor(config);
  if (name.source != kPushSourceName) return {OpenForServing(name, config.loop), nullptr};
  const RigFile first = name.rig_file ? ReadRigFile(*name.rig_file) : RigFile();
  const auto push = std::make_shared<PushSource>(GeometryForPush(first).rig);
  const auto refit = [push](const RigFile& file) {
    const Geometry geometry = GeometryForPush(file);
    if (geometry.rig.size != push->rig().size) Fail("another size of the pictures needs a restart");
    push->ChangeRig(geometry.rig, geometry.tone_mapper);
    return std::shared_ptr<FrameSource>(push);
  };
  return {FollowingItsRig({.first = first, .open = refit}), push};
}

/// Each client takes a file descriptor, and the usual soft limit is 1,024.
void AllowManyClients() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

/// Frames are freed on many threads. With malloc's usual arena for each, every one would creep up to its own
/// highest use, and never give it back.
void ShareOneHeap() { mallopt(M_ARENA_MAX, 1); }

/// Whatever still runs by then, such as a read from a dead stream, has nothing to lose.
void ExitAtDeadline() {
  std::thread([] {
    std::this_thread::sleep_for(kExitDeadline);
    std::_Exit(EXIT_SUCCESS);
  }).detach();
}

void TellSystemdOfStop() { sd_notify(0, "STOPPING=1"); }

/// False if the session ends, or `stop` is requested, before the next round of housekeeping.
bool AwaitNextRound(const std::future<void>& running, const std::stop_token& stop) {
  const auto due = std::chrono::steady_clock::now() + kHousekeepingInterval;
  while (running.wait_for(kSignalCheckInterval) != std::future_status::ready && !stop.stop_requested()) {
    if (std::chrono::steady_clock::now() >= due) return true;
  }
  return false;
}

/// Feeds systemd's watchdog, saves the scene and returns unused memory, for as long as the session runs.
void KeepHouse(CameraSession& session, bool is_live, const std::future<void>& running,
               const std::stop_token& stop) {
  for (std::int64_t round = 1; AwaitNextRound(running, stop); ++round) {
    if (!is_live || session.statistics().Silence() < kLongestHealthySilence) sd_notify(0, "WATCHDOG=1");
    session.SaveSceneIfDue();
    if (round % kRoundsBetweenTrims == 0) malloc_trim(0);
  }
}

void WindDown(CameraSession& session, RpcServer& rpc, const Ending& ending) {
  session.End(ending);
  session.SaveScene();
  rpc.Stop(ending.kind == Ending::Kind::kFinished ? kGraceAtEnd : kGraceAtStop);
}

}  // namespace

void RunDaemon(const DaemonConfig& config, const std::stop_token& stop) {
  ShareOneHeap();
  const std::stop_callback deadline(stop, ExitAtDeadline);
  if (config.verbose) spdlog::set_level(spdlog::level::debug);
  CheckDaemonConfig(config);
  AllowManyClients();

  auto [source, push] = OpenDaemonSource(config);
  const bool is_live = source->IsLive();
  const std::string name = PrintableSource(config.name.source);
  const SceneFileClaim scene = is_live ? ClaimSceneFile(config) : SceneFileClaim();
  CameraSession session(
      std::move(source),
      {.source_name = name, .scene_file = scene.file, .limits = config.limits, .may_bracket = is_live});
  RpcServer rpc(session, push.get(), config.rpc);
  std::unique_ptr<WebServer> metrics;
  std::unique_ptr<WebServer> http;
  if (!config.metrics_address.empty()) {
    metrics = ServeMetrics(session, config.metrics_address);
    spdlog::info("metrics at http://{}/metrics", metrics->address());
  }
  if (!config.http.address.empty()) {
    http = ServeEstimatesOverHttp(session.estimates(), config.http);
    spdlog::info("estimates at http://{}/v1/estimate", http->address());
  }
  SendOverOsc(session.estimates(), config.osc);
  spdlog::info("serving {}; listening on {}{}", name, rpc.address(),
               config.rpc.tls.empty() ? "" : " with TLS");
  sd_notify(0, "READY=1");

  std::future<void> running = std::async(std::launch::async, [&] { session.Run(stop); });
  const std::stop_callback announcement(stop, TellSystemdOfStop);
  KeepHouse(session, is_live, running, stop);
  if (stop.stop_requested()) {  // The source is not waited for: it may hang.
    spdlog::info("stopping");
    WindDown(session, rpc, {Ending::Kind::kStopped, "it is stopping"});
    return running.get();
  }
  TellSystemdOfStop();
  try {
    running.get();
  } catch (const std::exception&) {
    session.End({Ending::Kind::kStopped, "its source has failed"});
    rpc.Stop(kGraceAtStop);
    throw;
  }
  spdlog::info("the source has ended");
  WindDown(session, rpc, {Ending::Kind::kFinished});
}

void RehearseDaemon(const DaemonConfig& config) {
  CheckDaemonConfig(config);
  const SourceName& name = config.name;
  if (name.source == kDemoSourceName || name.source == kPushSourceName || IsPath(name.source)) {
    OpenDaemonSource(config);
    return;
  }
  if (name.rig_file) ReadRigFile(*name.rig_file);
  if (name.source.starts_with("usb:")) At(name.source, [&] { CheckUsbSource(name.source); });
}

}  // namespace gnomon
