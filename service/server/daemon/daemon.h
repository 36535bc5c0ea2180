#pragma once

#include <stop_token>

#include "service/server/daemon/config.h"

namespace gnomon {

/// Serves until the source ends or `stop` is requested, which ends the process within a second even if
/// something hangs. Throws with the cause if it cannot start, or the source fails.
void RunDaemon(const DaemonConfig& config, const std::stop_token& stop);

/// Throws if the daemon could not start for a reason in its files. It opens no port and no camera, so it is
/// safe beside a daemon that runs.
void RehearseDaemon(const DaemonConfig& config);

}  // namespace gnomon
