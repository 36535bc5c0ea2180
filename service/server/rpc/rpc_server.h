#pragma once

#include <chrono>
#include <memory>
#include <vector>

#include "service/server/rpc/rpc_options.h"

namespace grpc {
class Channel;
class Server;
class Service;
}  // namespace grpc

namespace gnomon {

class Callers;
class Listener;
class PushSource;
class CameraSession;

/// Throws if the address is malformed, would be open to the network without TLS, or the TLS files are unfit.
void CheckRpcOptions(const RpcOptions& options);

/// Serves a session over gRPC, with the standard health and reflection services.
class RpcServer {
 public:
  /// `push` is null unless it is the session's source. Throws with the cause if it cannot listen.
  RpcServer(CameraSession& session, PushSource* push, const RpcOptions& options);
  ~RpcServer();

  /// With the port that it got.
  const std::string& address() const { return address_; }

  std::shared_ptr<grpc::Channel> InProcessChannel() const;

  /// Takes no more calls, and cancels those that are still open after `grace`.
  void Stop(std::chrono::milliseconds grace);

 private:
  std::string address_;
  int port_ = 0;
  std::unique_ptr<Callers> callers_;
  std::vector<std::unique_ptr<grpc::Service>> services_;
  std::unique_ptr<grpc::Server> server_;
  std::unique_ptr<Listener> listener_;
};

}  // namespace gnomon
