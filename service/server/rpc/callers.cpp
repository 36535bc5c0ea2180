#include "service/server/rpc/callers.h"

#include <grpc/grpc_security_constants.h>
#include <unistd.h>

#include <algorithm>

#include "service/server/publishing/client_quota.h"
#include "service/server/publishing/subscription.h"
#include "service/server/rpc/listen_address.h"
#include "service/server/rpc/local_user.h"

namespace gnomon {
namespace {

namespace hooks = grpc::experimental;

constexpr const char* kTrustedGroup = "gnomon";

std::string CommonNameOf(const grpc::ServerContextBase& context) {
  const auto found = context.auth_context()->FindPropertyValues(GRPC_X509_CN_PROPERTY_NAME);
  return found.empty() ? "" : std::string(found[0].data(), found[0].size());
}

// gRPC names it by a URI: "ipv4:127.0.0.1:4711" or "ipv6:%5B::1%5D:4711".
sockaddr_storage AddressOfPeer(const grpc::ServerContextBase& context) {
  std::string peer = context.peer();
  for (const auto& [escaped, bracket] : {std::pair("%5B", "["), std::pair("%5D", "]")}) {
    if (const std::size_t at = peer.find(escaped); at != std::string::npos) peer.replace(at, 3, bracket);
  }
  return ListenAddress(peer.substr(peer.find(':') + 1)).Resolved().front();
}

// Whoever could stop the daemon anyway.
bool IsOwner(std::optional<uid_t> user) { return user == geteuid() || user == uid_t{0}; }

class ThreadClaim final : public hooks::Interceptor {
 public:
  ThreadClaim(const Callers& callers, const ClientQuota& quota, grpc::ServerContextBase& context)
      : callers_(callers), quota_(quota), context_(context) {}

  void Intercept(hooks::InterceptorBatchMethods* methods) override {
    if (methods->QueryInterceptionHookPoint(hooks::InterceptionHookPoints::POST_RECV_INITIAL_METADATA)) {
      try {
        place_ = quota_.Take(callers_.Identify(context_));
      } catch (const TooManySubscribers&) {
        context_.TryCancel();
      }
    }
    methods->Proceed();
  }

 private:
  const Callers& callers_;
  const ClientQuota& quota_;
  grpc::ServerContextBase& context_;
  ClientQuota::Place place_;
};

class ThreadLimiter final : public hooks::ServerInterceptorFactoryInterface {
 public:
  ThreadLimiter(const Callers& callers, int most_threads)
      : callers_(callers), reflections_(most_threads / 2, {}, {}), inspections_(most_threads / 2, {}, {}) {}

  hooks::Interceptor* CreateServerInterceptor(hooks::ServerRpcInfo* call) override {
    const std::string_view method = call->method() != nullptr ? call->method() : "";
    const ClientQuota* quota = method.starts_with("/grpc.reflection.")       ? &reflections_
                               : method == "/gnomon.v1.FrameService/Inspect" ? &inspections_
                                                                             : nullptr;
    return quota == nullptr ? nullptr : new ThreadClaim(callers_, *quota, *call->server_context());
  }

 private:
  const Callers& callers_;
  ClientQuota reflections_;
  ClientQuota inspections_;
};

}  // namespace

Callers::Callers(const RpcOptions& options, const int& port) : has_tls_(!options.tls.empty()), port_(port) {
  if (!options.address.empty()) addresses_ = ListenAddress(options.address).Resolved();
}

std::string Callers::Identify(const grpc::ServerContextBase& context) const {
  if (has_tls_) return CommonNameOf(context);
  const std::optional<uid_t> user = UserOf(context);
  // The owner's programs are many clients, each with its connection.
  return user && !IsOwner(user) ? std::to_string(*user) : context.peer();
}

grpc::Status Callers::Permit(const grpc::ServerContextBase& context, const std::vector<std::string>& names,
                             const std::string& setting) const {
  const auto lists = [&](const std::string& name) {
    return !name.empty() && std::ranges::count(names, name) > 0;
  };
  if (addresses_.empty() || lists("*")) return grpc::Status::OK;
  if (has_tls_) {
    const std::string name = CommonNameOf(context);
    if (lists(name)) return grpc::Status::OK;
    return {grpc::PERMISSION_DENIED, "the client \"" + name + "\" is not listed in the daemon's " + setting};
  }
  const std::optional<uid_t> id = UserOf(context);
  if (!id) return {grpc::PERMISSION_DENIED, "the kernel does not tell which user is calling; use TLS"};
  if (IsOwner(id)) return grpc::Status::OK;
  const LocalUser user = LookUpUser(*id, kTrustedGroup);
  if (user.is_in_group || lists(user.name)) return grpc::Status::OK;
  return {grpc::PERMISSION_DENIED, "the user " + user.name + " is neither in the group " + kTrustedGroup +
                                       " nor listed in the daemon's " + setting};
}

std::optional<uid_t> Callers::UserOf(const grpc::ServerContextBase& context) const {
  if (!context.peer().starts_with("ipv")) return std::nullopt;
  const sockaddr_storage peer = AddressOfPeer(context);
  std::optional<uid_t> user;
  for (sockaddr_storage server : addresses_) {
    SetPort(server, port_);
    const std::optional<uid_t> owner = OwnerOfConnection(peer, server);
    if (owner && user && owner != user) return std::nullopt;
    if (owner) user = owner;
  }
  return user;
}

std::unique_ptr<hooks::ServerInterceptorFactoryInterface> LimitThreads(const Callers& callers,
                                                                       int most_threads) {
  return std::make_unique<ThreadLimiter>(callers, most_threads);
}

}  // namespace gnomon
