#pragma once

#include <memory>
#include <vector>

#include "service/server/rpc/rpc_options.h"

namespace grpc {
class Service;
}

namespace gnomon {

class Callers;
class PushSource;
class CameraSession;

/// The services of gnomon/v1/service.proto. `push` is null unless it is the session's source.
std::vector<std::unique_ptr<grpc::Service>> MakeServices(CameraSession& session, PushSource* push,
                                                         const Callers& callers, const ClientRights& rights);

}  // namespace gnomon
