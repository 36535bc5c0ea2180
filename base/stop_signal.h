#pragma once

#include <stop_token>

namespace gnomon {

/// From the first call on, SIGINT and SIGTERM request this stop. A second signal ends the process.
std::stop_token StopSignal();

}  // namespace gnomon
