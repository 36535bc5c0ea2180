#pragma once

#include <grpcpp/server_context.h>
#include <grpcpp/support/server_interceptor.h>
#include <sys/socket.h>
#include <sys/types.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "service/server/rpc/rpc_options.h"

namespace gnomon {

/// Tells a server's clients apart: with TLS by their certificate, and without by their user on this machine.
class Callers {
 public:
  /// `port` is the server's, once it has started.
  Callers(const RpcOptions& options, const int& port);

  /// What counts as one client where places are limited.
  std::string Identify(const grpc::ServerContextBase& context) const;

  /// Whether the client may use a service for which the daemon's `setting` lists `names`.
  grpc::Status Permit(const grpc::ServerContextBase& context, const std::vector<std::string>& names,
                      const std::string& setting) const;

 private:
  std::optional<uid_t> UserOf(const grpc::ServerContextBase& context) const;

  bool has_tls_;
  std::vector<sockaddr_storage> addresses_;  // None for a server within the process.
  const int& port_;
};

/// Cancels a client's calls past its share of those that hold a thread for as long as the client likes. They
/// take at most `most_threads` together.
std::unique_ptr<grpc::experimental::ServerInterceptorFactoryInterface> LimitThreads(const Callers& callers,
                                                                                    int most_threads);

}  // namespace gnomon
