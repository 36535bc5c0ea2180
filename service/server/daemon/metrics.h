#pragma once

#include <memory>
#include <string>

#include "service/server/daemon/web_server.h"

namespace gnomon {

class CameraSession;

/// Serves /metrics in Prometheus's text format. Nothing is computed between scrapes.
std::unique_ptr<WebServer> ServeMetrics(const CameraSession& session, const std::string& address);

}  // namespace gnomon
