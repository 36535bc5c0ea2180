#include "service/server/rpc/rpc_server.h"

#include <grpcpp/channel.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include "base/fail.h"
#include "grpc/health/v1/health.pb.h"
#include "service/client/keep_grpc.h"
#include "service/client/tls.h"
#include "service/server/camera_session.h"
#include "service/server/push_source.h"
#include "service/server/rpc/callers.h"
#include "service/server/rpc/listener.h"
#include "service/server/rpc/services.h"

namespace gnomon {
namespace {

using Acceptor = grpc::experimental::ExternalConnectionAcceptor;

// Only inspections, the operator's calls, reflection and the one pushing client take a thread.
constexpr int kMaxCallThreads = 64;

// Beyond those of subscribers.
constexpr int kSpareConnections = 4096;

// Frees the place of a client that has vanished without closing its socket.
constexpr int kProbeClientsMs = 20'000;
constexpr int kFastestClientPingMs = 5'000;

// Every request but a pushed frame is a few bytes.
constexpr int kMaxRequestBytes = 64 << 10;

// Of gRPC's own buffers. A connection with TLS takes 126 kB in all, and a copy of the frame that it sends.
constexpr std::int64_t kSpareBufferBytes = 32 << 20;
constexpr std::int64_t kBufferBytesPerClient = 128 << 10;
constexpr std::int64_t kFrameBytesPerPixel = 9;
constexpr std::int64_t kSpareFrames = 6;  // Two inspections.

// Colour and depth.
constexpr std::int64_t kPushedBytesPerPixel = 5;

int ReceiveLimit(const PushSource* push) {
  if (push == nullptr) return kMaxRequestBytes;
  // Room for twice the width and height, so that a wrongly sized frame still gets an error that says so.
  const std::int64_t bytes = 4 * kPushedBytesPerPixel * push->rig().size.area() + kMaxRequestBytes;
  return static_cast<int>(std::min<std::int64_t>(bytes, kMaxMessageBytes));
}

/// gRPC compares a message with the limit only once it has received and unpacked all of it. So it unpacks
/// nothing, and cancels calls when its buffers outgrow what the clients that we allow can need.
void LimitResources(const CameraSession& session, int receive_limit, grpc::ServerBuilder& builder) {
  builder.SetMaxReceiveMessageSize(receive_limit);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
  const SubscriberLimits& limits = session.limits();
  const std::int64_t frame_bytes = kFrameBytesPerPixel * session.size().area();
  const std::int64_t bytes =
      kSpareBufferBytes + 2 * std::int64_t{receive_limit} +
      kBufferBytesPerClient * (limits.estimate_subscribers + limits.frame_subscribers) +
      frame_bytes * (limits.frame_subscribers + kSpareFrames);
  builder.SetResourceQuota(
      grpc::ResourceQuota().SetMaxThreads(kMaxCallThreads).Resize(static_cast<std::size_t>(bytes)));
}

/// gRPC would only report that it cannot listen.
void CheckKeyPair(const TlsFiles& files) {
  const std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)> context(SSL_CTX_new(TLS_server_method()), &SSL_CTX_free);
  SSL_CTX_set_default_passwd_cb(context.get(), [](char*, int, int, void*) { return 0; });
  const auto require = [](int result, const char* complaint, const std::filesystem::path& file) {
    ERR_clear_error();
    if (result != 1) Fail("{}: {}", file.string(), complaint);
  };
  require(SSL_CTX_load_verify_file(context.get(), files.authority.c_str()), "not a usable TLS authority",
          files.authority);
  require(SSL_CTX_use_certificate_chain_file(context.get(), files.certificate.c_str()),
          "not a usable TLS certificate", files.certificate);
  const char* const unfit_key = "not the key of the TLS certificate, or locked by a passphrase";
  require(SSL_CTX_use_PrivateKey_file(context.get(), files.key.c_str(), SSL_FILETYPE_PEM), unfit_key,
          files.key);
  require(SSL_CTX_check_private_key(context.get()), unfit_key, files.key);
}

std::shared_ptr<grpc::ServerCredentials> ServerCredentialsFor(const TlsFiles& files) {
  if (files.empty()) return grpc::InsecureServerCredentials();
  const TlsTexts texts = ReadTlsFiles(files);
  grpc::SslServerCredentialsOptions options(GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  options.pem_root_certs = texts.authority;
  options.pem_key_cert_pairs.push_back({texts.key, texts.certificate});
  return grpc::SslServerCredentials(options);
}

// With the options that gRPC gives to the sockets which it accepts itself.
void HandOver(const std::shared_ptr<Acceptor>& acceptor, int listening_socket, int connection) {
  const int yes = 1;
  setsockopt(connection, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
  setsockopt(connection, IPPROTO_TCP, TCP_USER_TIMEOUT, &kProbeClientsMs, sizeof kProbeClientsMs);
  Acceptor::NewConnectionParameters parameters{
      .listener_fd = listening_socket, .fd = connection, .read_buffer = {}};
  acceptor->HandleNewConnection(&parameters);
}

void EnableStandardServices() {
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::health::v1::HealthCheckRequest::descriptor();  // Links it in, for reflection to describe.
}

}  // namespace

void CheckRpcOptions(const RpcOptions& options) {
  const bool is_loopback = ListenAddress(options.address).IsLoopback();
  if (!options.tls.empty()) {
    ReadTlsFiles(options.tls);
    CheckKeyPair(options.tls);
    return;
  }
  if (!is_loopback) {
    Fail(
        "{} is open to the network, and the frames show people: listen on 127.0.0.1, or set tls.authority, "
        "tls.certificate and tls.key",
        options.address);
  }
}

RpcServer::RpcServer(CameraSession& session, PushSource* push, const RpcOptions& options)
    : callers_(std::make_unique<Callers>(options, port_)),
      services_(MakeServices(session, push, *callers_, options.rights)) {
  KeepGrpcRunning();
  const bool listens = !options.address.empty();
  if (listens) {
    CheckRpcOptions(options);
    const SubscriberLimits& limits = session.limits();
    listener_ = std::make_unique<Listener>(
        ListenAddress(options.address),
        limits.estimate_subscribers + limits.frame_subscribers + kSpareConnections);
    port_ = listener_->port();
    EnableStandardServices();
  }
  grpc::ServerBuilder builder;
  std::shared_ptr<Acceptor> acceptor;
  if (listens) {
    acceptor = builder.experimental().AddExternalConnectionAcceptor(
        grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD,
        ServerCredentialsFor(options.tls));
  }
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kProbeClientsMs);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kProbeClientsMs);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, kFastestClientPingMs);
  LimitResources(session, ReceiveLimit(push), builder);
  std::vector<std::unique_ptr<grpc::experimental::ServerInterceptorFactoryInterface>> limiters;
  limiters.push_back(LimitThreads(*callers_, kMaxCallThreads / 2));
  builder.experimental().SetInterceptorCreators(std::move(limiters));
  for (const auto& service : services_) builder.RegisterService(service.get());
  server_ = builder.BuildAndStart();
  if (!server_) Fail("cannot serve gRPC on {}", options.address);
  if (!listens) return;
  address_ = ListenAddress(options.address).WithPort(port_);
  listener_->Start(std::bind_front(&HandOver, acceptor));
}

RpcServer::~RpcServer() { Stop({}); }

std::shared_ptr<grpc::Channel> RpcServer::InProcessChannel() const {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  return server_->InProcessChannel(arguments);
}

void RpcServer::Stop(std::chrono::milliseconds grace) {
  listener_.reset();
  server_->Shutdown(std::chrono::system_clock::now() + grace);
}

}  // namespace gnomon
