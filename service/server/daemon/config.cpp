#include "service/server/daemon/config.h"

#include <limits>
#include <set>

#include "base/fail.h"
#include "base/settings.h"
#include "base/text.h"
#include "camera/output_guard.h"
#include "service/server/rpc/listen_address.h"
#include "service/server/rpc/rpc_server.h"

namespace gnomon {
namespace {

constexpr int kConfigFormat = 1;

// The highest that each limit may be set.
constexpr int kMostEstimateSubscribers = 100'000;
constexpr int kMostFrameSubscribers = 1000;
constexpr int kMostHttpStreams = 800;

std::string AddressIn(const Settings& section, std::string_view key, const std::string& fallback) {
  const std::optional<std::string> text = section.Text(key);
  if (!text) return fallback;
  try {
    ListenAddress{*text};
  } catch (const std::runtime_error& error) {
    section.Refuse(key, error.what());
  }
  return *text;
}

SourceName SourceIn(const Settings& file) {
  SourceName name{.source = file.Text("source").value_or(kDemoSourceName), .rig_file = file.Path("rig")};
  if (IsPath(name.source)) name.source = file.Path("source").value_or("").string();
  return name;
}

RpcOptions RpcOptionsIn(const Settings& file) {
  const Settings tls = file.Section("tls", {"authority", "certificate", "key"});
  const Settings clients = file.Section("clients", {"frames", "control", "push"});
  return {.address = AddressIn(file, "listen", kDefaultAddress),
          .tls = {tls.Path("authority").value_or(""), tls.Path("certificate").value_or(""),
                  tls.Path("key").value_or("")},
          .rights = {clients.Texts("frames"), clients.Texts("control"), clients.Texts("push")}};
}

std::string EngineNames() {
  std::string names;
  for (const auto& [name, engine] : Engines()) names += (names.empty() ? "" : ", ") + name;
  return names;
}

OscOptions OscOptionsIn(const Settings& file) {
  const Settings section = file.Section("osc", {"send", "convention", "max_rate", "smoothing", "relative"});
  OscOptions osc{.receivers = section.Texts("send")};
  if (const std::optional<std::string> name = section.Text("convention")) {
    const auto engine = Engines().find(Lowercased(*name));
    if (engine == Engines().end())
      section.Refuse("convention", fmt::format("is {}, not one of {}", Quoted(*name), EngineNames()));
    osc.engine = engine->second;
  }
  osc.max_rate_hz = section.Number("max_rate", 0.001, 1000, Unit::kHertz).value_or(osc.max_rate_hz);
  osc.smoothing_s = section.Number("smoothing", 0, 60).value_or(osc.smoothing_s);
  osc.relative = section.Flag("relative").value_or(osc.relative);
  return osc;
}

void CheckOscOptions(const OscOptions& osc) {
  constexpr std::size_t kMostReceivers = 32;
  if (osc.receivers.size() > kMostReceivers) Fail("OSC goes to at most {} receivers", kMostReceivers);
  for (const std::string& receiver : osc.receivers) {
    if (At("OSC", [&] { return ListenAddress(receiver).port(); }) == 0) Fail("OSC cannot be sent to port 0");
  }
  if (!osc.receivers.empty() && !osc.engine)
    Fail("OSC needs osc.convention or --osc-convention, one of {}", EngineNames());
}

/// A browser sends SCHEME://HOST[:PORT], and anything else would silently never match.
void CheckOrigin(const std::string& origin) {
  const std::size_t scheme_end = origin.find("://");
  if (origin == "*") return;
  if (scheme_end == std::string::npos || origin.find_first_of("/*, ", scheme_end + 3) != std::string::npos) {
    Fail("the allowed origin {} is not * or one scheme and host with no path, such as https://example.org",
         origin);
  }
}

void CheckAddressesDiffer(const DaemonConfig& config) {
  std::set<std::string> seen;
  for (const std::string& address : {config.rpc.address, config.http.address, config.metrics_address}) {
    if (!address.empty() && ListenAddress(address).port() != 0 && !seen.insert(address).second) {
      Fail("{} is given twice: gRPC, HTTP and the metrics each need a port of their own", address);
    }
  }
}

}  // namespace

DaemonConfig ReadDaemonConfig(const std::filesystem::path& path) {
  const Settings file = Settings::Load(path, {"format", "source", "rig", "loop", "listen", "tls", "clients",
                                              "limits", "http", "osc", "metrics", "state", "verbose"});
  if (file.Integer("format", 1, std::numeric_limits<int>::max()) > kConfigFormat) {
    file.Refuse("format", fmt::format("is newer than this release, which reads format {}", kConfigFormat));
  }
  DaemonConfig config;
  config.name = SourceIn(file);
  config.loop = file.Flag("loop").value_or(config.loop);
  config.rpc = RpcOptionsIn(file);
  config.osc = OscOptionsIn(file);
  config.verbose = file.Flag("verbose").value_or(config.verbose);

  const Settings limits =
      file.Section("limits", {"estimate_subscribers", "frame_subscribers", "http_streams"});
  const auto read_limit = [&](std::string_view key, int most, int& limit) {
    limit = limits.Integer(key, 0, most).value_or(limit);
  };
  read_limit("estimate_subscribers", kMostEstimateSubscribers, config.limits.estimate_subscribers);
  read_limit("frame_subscribers", kMostFrameSubscribers, config.limits.frame_subscribers);
  read_limit("http_streams", kMostHttpStreams, config.http.max_streams);

  const Settings http = file.Section("http", {"listen", "allow_origins"});
  config.http.address = AddressIn(http, "listen", "");
  config.http.allowed_origins = http.Texts("allow_origins");
  config.metrics_address = AddressIn(file.Section("metrics", {"listen"}), "listen", "");

  const Settings state = file.Section("state", {"save", "folder"});
  config.saves_state = state.Flag("save").value_or(config.saves_state);
  config.state_folder = state.Path("folder").value_or("").string();
  return config;
}

void CheckDaemonConfig(const DaemonConfig& config) {
  CheckRpcOptions(config.rpc);
  CheckAddressesDiffer(config);
  CheckOscOptions(config.osc);
  if (!config.state_folder.empty()) OutputGuard().AdmitFolder(config.state_folder);
  for (const std::string& origin : config.http.allowed_origins) CheckOrigin(origin);
  if (!config.metrics_address.empty() && !ListenAddress(config.metrics_address).IsLoopback()) {
    Fail("the metrics are served on loopback only, and {} is not: use 127.0.0.1", config.metrics_address);
  }
}

}  // namespace gnomon
