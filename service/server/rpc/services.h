#pragma once

#include <memory>
#include <vector>

#include "service/server/rpc/rpc_options.h"

namespace grpc {
class Service;
}

namespace gnomon {

class PushSource;
class Station;

/// The services of gnomon/v1/service.proto. `push` is null unless it is the station's source.
std::vector<std::unique_ptr<grpc::Service>> MakeServices(Station& station, PushSource* push,
                                                         const RpcOptions& options);

}  // namespace gnomon
