#pragma once

#include <grpc/grpc.h>

#include <mutex>

namespace gnomon {

/// Keeps gRPC running until the process ends. It would shut down with its last channel or server, and after a
/// large write that waits up to 10 s for one of its own threads.
inline void KeepGrpcRunning() {
  static std::once_flag once;
  std::call_once(once, grpc_init);
}

}  // namespace gnomon
