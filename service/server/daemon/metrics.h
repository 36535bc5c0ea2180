#pragma once

#include <memory>
#include <string>

#include "service/server/daemon/web_server.h"

namespace gnomon {

class Station;

/// Serves /metrics in Prometheus's text format. Nothing is computed between scrapes.
std::unique_ptr<WebServer> ServeMetrics(const Station& station, const std::string& address);

}  // namespace gnomon
