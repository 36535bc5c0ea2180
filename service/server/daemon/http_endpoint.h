#pragma once

#include <memory>

#include "service/server/daemon/config.h"
#include "service/server/daemon/web_server.h"

namespace gnomon {

class EstimateHub;

/// Serves estimates as JSON: /v1/estimate once, and /v1/estimates as server-sent events. It never serves a
/// picture. End the hub before the server is destroyed.
std::unique_ptr<WebServer> ServeEstimatesOverHttp(EstimateHub& hub, const HttpOptions& options);

}  // namespace gnomon
