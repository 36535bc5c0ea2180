#include "service/cli/input.h"

#include <spdlog/spdlog.h>

#include "base/fail.h"
#include "base/progress.h"
#include "base/stop_signal.h"
#include "service/cli/first_message.h"
#include "service/pipeline/pipeline.h"
#include "service/server/estimate_message.h"
#include "service/server/frame_message.h"

namespace gnomon {
namespace {

// For an endless source: long enough for the votes to settle, and how long to wait for a passer-by.
constexpr std::chrono::seconds kSettlingTime{3};
constexpr std::chrono::seconds kLongestWaitForShadows{30};

// A frame's rig also holds a lens that was only solved.
Rig StatedRig(const v1::Frame& frame) {
  Rig rig = FromMessage(frame.rig());
  if (frame.estimate().has_focal_length()) rig.intrinsics.reset();
  return rig;
}

class DaemonSource : public FrameSource {
 public:
  explicit DaemonSource(const Endpoint& server)
      : frames_(Connection(server), {.in_order = true}), waiting_(FirstMessage(frames_, StopSignal())) {
    if (!waiting_) Fail("gnomond at {} has sent no frame", server.address);
    rig_ = StatedRig(*waiting_);
  }

  const Rig& rig() const override { return rig_; }
  bool IsLive() const override { return true; }
  std::int64_t DroppedFrames() const override { return dropped_; }

  Reading Read(const std::stop_token& stop) override {
    while (!waiting_ && !stop.stop_requested() && frames_.state() == StreamState::kConnected) {
      waiting_ = frames_.Next(kStopCheckInterval);
    }
    if (!waiting_) waiting_ = frames_.Next({});
    if (!waiting_ || stop.stop_requested()) {
      if (const std::string problem = frames_.problem(); !problem.empty()) spdlog::warn("{}", problem);
      return EndOfSource();
    }
    if (!IsSameRig(StatedRig(*waiting_), rig_)) {
      spdlog::warn("the daemon has taken up another rig, so its frames end here");
      return EndOfSource();
    }
    Frame frame = FromMessage(*std::exchange(waiting_, nullptr));
    if (daemon_index_ && frame.index <= *daemon_index_) return EndOfSource();  // It has restarted.
    dropped_ += frame.index - daemon_index_.value_or(frame.index - 1) - 1;
    daemon_index_ = std::exchange(frame.index, next_index_++);
    return frame;
  }

 private:
  FrameSubscriber frames_;
  std::shared_ptr<const v1::Frame> waiting_;
  Rig rig_;
  std::optional<std::int64_t> daemon_index_;
  std::int64_t next_index_ = 0;
  std::int64_t dropped_ = 0;
};

Snapshot SnapshotOfSource(const Input& input) {
  const std::unique_ptr<FrameSource> source = OpenNamedSource(input.name);
  const bool endless = source->IsLive() || input.name.source == kDemoSourceName;
  Pipeline pipeline(source->rig());
  ProgressBar progress("frames", input.frame ? *input.frame + 1 : source->FrameCount());
  Snapshot snapshot;
  snapshot.rig = source->rig();
  std::optional<std::chrono::nanoseconds> deadline;
  for (bool done = false; !done;) {
    Reading reading = source->Read({});
    if (const Outage* outage = std::get_if<Outage>(&reading)) {
      if (!deadline) deadline = outage->noticed.elapsed + kLongestWaitForShadows;
      if (outage->noticed.elapsed >= *deadline) Fail("{}", outage->cause);
      continue;
    }
    if (std::holds_alternative<EndOfSource>(reading)) break;
    snapshot.frame = std::get<Frame>(std::move(reading));
    snapshot.estimate = pipeline.ProcessForLight(snapshot.frame);
    progress.Show(snapshot.frame.index + 1);

    const std::chrono::nanoseconds now = snapshot.frame.captured.elapsed;
    if (!deadline) deadline = now + kLongestWaitForShadows;
    if (snapshot.estimate.shadow) deadline = std::min(*deadline, now + kSettlingTime);
    done = input.frame ? snapshot.frame.index >= *input.frame : endless && now >= *deadline;
  }
  if (snapshot.frame.left.empty()) Fail("the source has no frames");
  if (input.frame && snapshot.frame.index < *input.frame) {
    Fail("there is no frame {}: the last is {}", *input.frame, snapshot.frame.index);
  }
  pipeline.CompleteDisparity(snapshot.frame);
  snapshot.maps = pipeline.estimator().Maps();
  if (snapshot.maps.intrinsics) snapshot.rig.intrinsics = snapshot.maps.intrinsics;
  snapshot.inspection = pipeline.estimator().Inspect();
  return snapshot;
}

}  // namespace

OutputGuard GuardFor(const Input& input) {
  OutputGuard guard;
  guard.ProtectSource(IsPath(input.name.source) ? input.name.source : "", input.name.rig_file);
  constexpr std::string_view kFileUrl = "file://";
  if (input.name.source.starts_with(kFileUrl)) guard.Protect(input.name.source.substr(kFileUrl.size()));
  const TlsFiles& tls = input.server.tls;
  for (const std::filesystem::path& file : {tls.authority, tls.certificate, tls.key}) guard.Protect(file);
  return guard;
}

std::unique_ptr<FrameSource> OpenInput(const Input& input) {
  if (!input.name.source.empty()) return OpenNamedSource(input.name);
  return std::make_unique<DaemonSource>(input.server);
}

Snapshot TakeSnapshot(const Input& input) {
  if (!input.name.source.empty()) return SnapshotOfSource(input);
  return FromMessage(Connection(input.server).Inspect());
}

Snapshot TakeLight(const Input& input, bool with_camera) {
  if (!input.name.source.empty()) return SnapshotOfSource(input);
  const Connection daemon(input.server);
  Snapshot snapshot;
  snapshot.estimate = FromMessage(daemon.GetEstimate());
  if (!with_camera) return snapshot;
  try {
    return FromMessage(daemon.Inspect());
  } catch (const ServiceError& error) {
    spdlog::info("only the light is known, not the camera: {}", error.what());
    return snapshot;
  }
}

}  // namespace gnomon
