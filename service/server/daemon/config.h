#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "service/engines/engine.h"
#include "service/pipeline/sources.h"
#include "service/server/rpc/rpc_options.h"
#include "service/server/subscriber_limits.h"

namespace gnomon {

struct HttpOptions {
  std::string address{};                       ///< HOST:PORT. Empty: off.
  std::vector<std::string> allowed_origins{};  ///< Of the web pages that may read it; "*" is any.
  int max_streams = 100;
};

struct OscOptions {
  std::vector<std::string> receivers{};  ///< HOST:PORT of each. None: off.
  std::optional<Engine> engine{};
  double max_rate_hz = 30;
  double smoothing_s = 0;
  bool relative = false;  ///< Scaled as the estimate's `relative` light, in place of camera units.
};

/// All that gnomond can be told, by its file and its flags.
struct DaemonConfig {
  SourceName name{};
  bool loop = false;
  RpcOptions rpc{.address = kDefaultAddress};
  SubscriberLimits limits{};
  HttpOptions http{};
  OscOptions osc{};
  std::string metrics_address{};  ///< HOST:PORT on loopback. Empty: off.
  bool saves_state = true;        ///< Of a live source.
  std::string state_folder{};     ///< Empty: systemd's for the unit, else the user's.
  bool verbose = false;
};

/// Throws with the line and the cause of an unknown key or a bad value.
DaemonConfig ReadDaemonConfig(const std::filesystem::path& path);

/// Throws if the settings contradict each other, or the TLS files are unfit.
void CheckDaemonConfig(const DaemonConfig& config);

}  // namespace gnomon
