#pragma once

#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/server_callback.h>

#include "service/server/publishing/client_quota.h"
#include "service/server/publishing/estimate_hub.h"
#include "service/server/publishing/frame_hub.h"

// The two subscriptions as gRPC reactors, which need no thread of their own and delete themselves. They take
// raw bytes, so that a message is encoded once for all subscribers.

namespace gnomon {

using RawWriteReactor = grpc::ServerWriteReactor<grpc::ByteBuffer>;
using RawBidiReactor = grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>;

RawWriteReactor* StartEstimateStream(EstimateHub& hub, const grpc::ByteBuffer& request,
                                     const ClientQuota& quota, const std::string& client);

/// Ends at once unless `permission` is OK.
RawBidiReactor* StartFrameStream(FrameHub& hub, const grpc::Status& permission, const ClientQuota& quota,
                                 const std::string& client);

}  // namespace gnomon
