#include "service/client/connection.h"

#include <google/protobuf/util/time_util.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include <cstdlib>

#include "gnomon/v1/service.grpc.pb.h"
#include "service/client/failure_text.h"
#include "service/client/keep_grpc.h"
#include "service/client/tls.h"

namespace gnomon {
namespace {

constexpr std::chrono::seconds kCallTimeout{5};

// An inspection of 720p is 21 MB, and a site's uplink may be slow.
constexpr std::chrono::seconds kInspectionTimeout{120};

// gRPC's own back-off grows to two minutes, which would leave a client dark long after a restart.
constexpr int kFirstReconnectMs = 100;
constexpr int kSlowestReconnectMs = 500;
constexpr std::chrono::milliseconds kReconnectTimeout{3 * kSlowestReconnectMs};

// For one attempt. gRPC's own is 20 s, and it names the setting the least back-off.
constexpr int kConnectTimeoutMs = 5'000;

// Notices a daemon that has vanished without closing its socket.
constexpr int kKeepaliveMs = 10'000;

// A handful of estimates: all that can be on its way to a process that has stalled.
constexpr int kLightWindowBytes = 4096;

/// gRPC would take the port modulo 65536, and call whoever listens there.
void CheckPort(const std::string& address) {
  const std::size_t colon = address.find_last_not_of("0123456789");
  if (colon == std::string::npos || address[colon] != ':') return;
  if (std::strtoull(&address[colon + 1], nullptr, 10) > UINT16_MAX) {
    throw ServiceError("the port of " + address + " is outside 0..65535");
  }
}

std::shared_ptr<grpc::ChannelCredentials> CredentialsFor(const TlsFiles& files) {
  if (files.empty()) return grpc::InsecureChannelCredentials();
  const TlsTexts texts = ReadTlsFiles(files);
  return grpc::SslCredentials({texts.authority, texts.key, texts.certificate});
}

grpc::ChannelArguments CommonArguments() {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(kMaxMessageBytes);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, kFirstReconnectMs);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, kSlowestReconnectMs);
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, kConnectTimeoutMs);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepaliveMs);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kKeepaliveMs);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);  // A web proxy must not see the pictures.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  return arguments;
}

template <class Stub, class Request, class Reply>
Reply Call(const std::string& name, const std::shared_ptr<grpc::Channel>& channel,
           grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Reply*),
           const Request& request = {}, std::chrono::seconds timeout = kCallTimeout) {
  Stub stub(channel);
  Reply reply;
  const auto deadline = std::chrono::system_clock::now() + timeout;
  const auto attempt = [&] {
    grpc::ClientContext context;
    context.set_deadline(deadline);
    return (stub.*method)(&context, request, &reply);
  };
  const bool was_used = channel->GetState(false) != GRPC_CHANNEL_IDLE;
  grpc::Status status = attempt();
  // A channel that nobody waits on notices neither that the daemon has gone nor that it is back.
  if (was_used && status.error_code() == grpc::UNAVAILABLE &&
      channel->WaitForConnected(std::chrono::system_clock::now() + kReconnectTimeout)) {
    status = attempt();
  }
  if (status.ok()) return reply;
  throw ServiceError(FailureText(name, status));
}

}  // namespace

Connection::Connection(const Endpoint& endpoint) : name_("gnomond at " + endpoint.address) {
  CheckPort(endpoint.address);
  KeepGrpcRunning();
  const auto credentials = CredentialsFor(endpoint.tls);
  grpc::ChannelArguments arguments = CommonArguments();
  frame_channel_ = grpc::CreateCustomChannel(endpoint.address, credentials, arguments);
  arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  arguments.SetInt(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, kLightWindowBytes);
  light_channel_ = grpc::CreateCustomChannel(endpoint.address, credentials, arguments);
}

Connection::Connection(const std::shared_ptr<grpc::Channel>& channel, std::string name)
    : name_(std::move(name)), light_channel_(channel), frame_channel_(channel) {}

v1::Estimate Connection::GetEstimate() const {
  return Call(name_, light_channel_, &v1::LightService::Stub::GetEstimate);
}

v1::DaemonStatus Connection::GetStatus() const {
  return Call(name_, light_channel_, &v1::LightService::Stub::GetStatus);
}

v1::Inspection Connection::Inspect() const {
  return Call(name_, frame_channel_, &v1::FrameService::Stub::Inspect, {}, kInspectionTimeout);
}

void Connection::Hold() const { Call(name_, light_channel_, &v1::ControlService::Stub::Hold); }

void Connection::Release(std::chrono::milliseconds fade) const {
  v1::ReleaseRequest request;
  *request.mutable_fade() = google::protobuf::util::TimeUtil::MillisecondsToDuration(fade.count());
  Call(name_, light_channel_, &v1::ControlService::Stub::Release, request);
}

void Connection::Reset() const { Call(name_, light_channel_, &v1::ControlService::Stub::Reset); }

}  // namespace gnomon
