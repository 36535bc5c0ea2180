#include "service/cli/daemon_commands.h"

#include <spdlog/spdlog.h>
#include <unistd.h>

#include <set>

#include "base/stop_signal.h"
#include "service/cli/estimate_text.h"
#include "service/cli/first_message.h"
#include "service/cli/program.h"
#include "service/server/estimate_message.h"

namespace gnomon {
namespace {

std::chrono::milliseconds MillisecondsOf(double seconds) {
  return std::chrono::round<std::chrono::milliseconds>(std::chrono::duration<double>(seconds));
}

/// Estimates for people: a line each, which on a terminal replaces the one before. A warning shows when it is
/// new.
class LiveLine {
 public:
  void Show(const v1::Estimate& estimate) {
    std::string text = replaceable_ ? kEraseLineAbove : "";
    std::set<int> kinds;
    for (const v1::Warning& warning : estimate.warnings()) {
      kinds.insert(warning.kind());
      if (!shown_kinds_.contains(warning.kind())) text += "warning: " + warning.sentence() + "\n";
    }
    shown_kinds_ = kinds;
    const std::string line = EstimateLine(estimate, swatches_);
    PrintLine(text + (on_terminal_ ? kWrapOff + line + kWrapOn : line));
    replaceable_ = on_terminal_;
  }

  /// Leaves the last line standing, since other text is about to follow it.
  void Keep() { replaceable_ = false; }

 private:
  static constexpr const char* kEraseLineAbove = "\x1b[F\x1b[K";
  // A line that wrapped could not be replaced.
  static constexpr const char* kWrapOff = "\x1b[?7l";
  static constexpr const char* kWrapOn = "\x1b[?7h";

  const bool on_terminal_ = isatty(STDOUT_FILENO) != 0;
  const bool swatches_ = OutputTakesColour();
  bool replaceable_ = false;
  std::set<int> shown_kinds_;
};

}  // namespace

void RunWatch(const WatchCommand& command) {
  const std::stop_token stop = StopSignal();
  EstimateSubscriber estimates(Connection(command.server), {.max_rate_hz = command.max_rate_hz,
                                                            .smoothing = MillisecondsOf(command.smoothing_s),
                                                            .in_order = command.json});
  LiveLine live;
  bool lost = false;
  std::int64_t shown = 0;
  for (auto estimate = FirstMessage(estimates, stop); !stop.stop_requested();
       estimate = estimates.Next(kStopCheckInterval)) {
    if (estimate) {
      if (std::exchange(lost, false)) spdlog::info("the daemon is back");
      command.json ? PrintLine(ToJson(*estimate)) : live.Show(*estimate);
      if (++shown == command.count) return;
    } else if (estimates.state() == StreamState::kEnded) {
      return;
    } else if (estimates.state() == StreamState::kConnecting && !std::exchange(lost, true)) {
      live.Keep();
      spdlog::warn("{}; trying again", estimates.problem());
    }
  }
}

void RunStatus(const Endpoint& server, bool json) {
  const v1::DaemonStatus status = Connection(server).GetStatus();
  PrintLine(json ? ToJson(status) : StatusText(status, OutputTakesColour()));
}

void RunHold(const Endpoint& server) { Connection(server).Hold(); }

void RunRelease(const Endpoint& server, double fade_s) { Connection(server).Release(MillisecondsOf(fade_s)); }

void RunReset(const Endpoint& server) { Connection(server).Reset(); }

}  // namespace gnomon
