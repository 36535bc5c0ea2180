#pragma once

#include <cstdint>
#include <optional>

#include "service/client/endpoint.h"

// The commands that talk to a running daemon.

namespace gnomon {

struct WatchCommand {
  Endpoint server;
  bool json = false;
  std::optional<std::int64_t> count;  ///< Stop after so many estimates.
  std::optional<float> max_rate_hz;
  double smoothing_s = 0;
};

/// Prints estimates until the daemon's recording ends or a signal comes. It outlasts a restart of the daemon.
void RunWatch(const WatchCommand& command);

void RunStatus(const Endpoint& server, bool json);
void RunHold(const Endpoint& server);
void RunRelease(const Endpoint& server, double fade_s);
void RunReset(const Endpoint& server);

}  // namespace gnomon
