#pragma once

#include "service/server/daemon/config.h"

namespace gnomon {

class EstimateHub;

/// Sends each estimate to the receivers, if there are any, until the hub ends. Throws if one's name has no
/// IPv4 address.
void SendOverOsc(EstimateHub& hub, const OscOptions& options);

}  // namespace gnomon
