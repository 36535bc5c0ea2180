#include "service/server/daemon/web_server.h"

#include <microhttpd.h>
#include <netdb.h>
#include <netinet/tcp.h>

#include <condition_variable>
#include <thread>

#include "base/fail.h"
#include "service/server/rpc/listen_address.h"

namespace gnomon {
namespace {

// For the request and the answer's buffer. A browser sends under a kilobyte, and more only for its cookies.
constexpr std::size_t kBytesPerConnection = 32 << 10;

// Besides the streams. Each holds a file descriptor, which gRPC's clients need too.
constexpr unsigned kMostConnections = 4096;
constexpr unsigned kMostConnectionsPerAddress = 512;

constexpr unsigned kRequestTimeoutS = 5;
constexpr unsigned kStreamTimeoutS = 20;

// Holds few old events for a client that is slow.
constexpr int kStreamBufferBytes = 16 << 10;

// A comment on a quiet stream keeps proxies from closing it, and shows us that a client has gone.
constexpr std::chrono::seconds kHeartbeatInterval{2};

WebRequest RequestOn(MHD_Connection* connection, const char* path) {
  WebRequest request;
  request.path = path;
  const auto add = [](void* parameters, MHD_ValueKind, const char* name, const char* value) {
    static_cast<NamedTexts*>(parameters)->emplace_back(name, value != nullptr ? value : "");
    return MHD_YES;
  };
  MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, add, &request.parameters);
  if (const char* origin = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Origin"))
    request.origin = origin;
  if (const char* name = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Host"))
    request.host = name;
  char host[NI_MAXHOST] = {};
  getnameinfo(MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr,
              sizeof(sockaddr_in6), host, sizeof host, nullptr, 0, NI_NUMERICHOST);
  request.client = host;
  return request;
}

MHD_Response* StreamOn(MHD_Connection* connection, std::shared_ptr<WebStream> stream) {
  struct Reader {
    MHD_Connection* connection;
    std::shared_ptr<WebStream> stream;
  };
  const int socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
  const unsigned timeout_ms = 1000 * kStreamTimeoutS;
  setsockopt(socket, SOL_SOCKET, SO_SNDBUF, &kStreamBufferBytes, sizeof kStreamBufferBytes);
  setsockopt(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, &timeout_ms, sizeof timeout_ms);
  MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, kStreamTimeoutS);
  constexpr std::size_t kBlockBytes = 4096;
  return MHD_create_response_from_callback(
      MHD_SIZE_UNKNOWN, kBlockBytes,
      [](void* data, std::uint64_t, char* room, std::size_t size) {
        const Reader& reader = *static_cast<Reader*>(data);
        return reader.stream->Read(reader.connection, {room, size});
      },
      new Reader{connection, std::move(stream)}, [](void* data) { delete static_cast<Reader*>(data); });
}

}  // namespace

class WebServer::Engine {
 public:
  Engine(const ListenAddress& place, WebOptions options, Handler handler)
      : options_(std::move(options)), handler_(std::move(handler)) {
    const auto streams = static_cast<unsigned>(options_.streams);
    const bool has_tls = !options_.key.empty();
    MHD_OptionItem tls[] = {{has_tls ? MHD_OPTION_HTTPS_MEM_KEY : MHD_OPTION_END, 0, options_.key.data()},
                            {MHD_OPTION_HTTPS_MEM_CERT, 0, options_.certificate.data()},
                            {MHD_OPTION_END, 0, nullptr}};
    for (const sockaddr_storage& address : place.Resolved()) {
      daemon_ = MHD_start_daemon(
          MHD_USE_EPOLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME | (has_tls ? MHD_USE_TLS : 0) |
              (address.ss_family == AF_INET6 ? MHD_USE_DUAL_STACK : 0),
          static_cast<std::uint16_t>(place.port()), nullptr, nullptr, &OnRequest, this,  //
          MHD_OPTION_SOCK_ADDR, &address,                                                //
          MHD_OPTION_CONNECTION_MEMORY_LIMIT, kBytesPerConnection,                       //
          MHD_OPTION_CONNECTION_LIMIT, streams + kMostConnections,                       //
          MHD_OPTION_PER_IP_CONNECTION_LIMIT, streams + kMostConnectionsPerAddress,      //
          MHD_OPTION_ARRAY, tls,                                                         //
          MHD_OPTION_NOTIFY_COMPLETED, &OnCompleted, nullptr,                            //
          MHD_OPTION_CONNECTION_TIMEOUT, kRequestTimeoutS, MHD_OPTION_END);
      if (daemon_ != nullptr) return;
    }
    Fail("cannot serve {} on {}{}", has_tls ? "HTTPS" : "HTTP", place.WithPort(place.port()),
         has_tls ? "; are the certificate and its key a pair, in PEM?" : "");
  }

  // No connection may be suspended when the library stops.
  ~Engine() {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    for (const std::shared_ptr<WebStream>& stream : OpenStreams()) stream->End();
    heart_ = {};
    MHD_stop_daemon(daemon_);
  }

  int port() const { return MHD_get_daemon_info(daemon_, MHD_DAEMON_INFO_BIND_PORT)->port; }

 private:
  static MHD_Result OnRequest(void* self, MHD_Connection* connection, const char* path, const char* method,
                              const char* /*version*/, const char* piece, std::size_t* piece_size,
                              void** state) {
    try {
      Engine& engine = *static_cast<Engine*>(self);
      // Answering at the first call leaves any body unread, and closes the connection afterwards.
      if (engine.options_.max_body_bytes == 0) return engine.Answer(connection, path, method, nullptr);
      auto* const body = static_cast<std::string*>(*state);
      if (body == nullptr) {
        *state = new std::string;
        return MHD_YES;
      }
      if (*piece_size == 0) return engine.Answer(connection, path, method, body);
      body->append(piece, std::exchange(*piece_size, 0));
      return body->size() <= engine.options_.max_body_bytes ? MHD_YES : MHD_NO;
    } catch (const std::exception&) {
      return MHD_NO;
    }
  }

  static void OnCompleted(void* /*self*/, MHD_Connection* /*connection*/, void** state,
                          MHD_RequestTerminationCode /*why*/) {
    delete static_cast<std::string*>(std::exchange(*state, nullptr));
  }

  MHD_Result Answer(MHD_Connection* connection, const char* path, std::string_view method,
                    std::string* body) {
    WebRequest request = RequestOn(connection, path);
    if (method == "POST" && body != nullptr) request.body = std::move(*body);
    WebAnswer answer =
        method == "GET" || method == "HEAD" || request.body
            ? handler_(request)
            : WebAnswer{.status = MHD_HTTP_METHOD_NOT_ALLOWED,
                        .headers = {{"Allow", body != nullptr ? "GET, HEAD, POST" : "GET, HEAD"}}};
    if (answer.events) {
      const std::lock_guard lock(mutex_);
      if (stopping_) return MHD_NO;
      streams_.push_back(answer.events);
    }
    const std::unique_ptr<MHD_Response, decltype(&MHD_destroy_response)> response(
        answer.events
            ? StreamOn(connection, answer.events)
            : MHD_create_response_from_buffer(answer.body.size(), answer.body.data(), MHD_RESPMEM_MUST_COPY),
        &MHD_destroy_response);
    if (!response) return MHD_NO;
    answer.headers.emplace_back("Content-Type", answer.content_type);
    for (const auto& [name, value] : answer.headers)
      MHD_add_response_header(response.get(), name.c_str(), value.c_str());
    return MHD_queue_response(connection, answer.status, response.get());
  }

  std::vector<std::shared_ptr<WebStream>> OpenStreams() {
    const std::lock_guard lock(mutex_);
    std::vector<std::shared_ptr<WebStream>> open;
    for (const std::weak_ptr<WebStream>& known : streams_) {
      if (std::shared_ptr<WebStream> stream = known.lock()) open.push_back(std::move(stream));
    }
    streams_.assign(open.begin(), open.end());
    return open;
  }

  void Beat(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    while (!std::condition_variable_any().wait_for(lock, stop, kHeartbeatInterval,
                                                   [&] { return stop.stop_requested(); })) {
      for (const std::shared_ptr<WebStream>& stream : OpenStreams()) stream->OfferIfIdle(":\n\n");
    }
  }

  WebOptions options_;
  const Handler handler_;
  std::mutex mutex_;
  std::vector<std::weak_ptr<WebStream>> streams_;
  bool stopping_ = false;
  MHD_Daemon* daemon_ = nullptr;
  std::jthread heart_{[this](const std::stop_token& stop) { Beat(stop); }};
};

WebServer::WebServer(const std::string& address, WebOptions options, Handler handler) {
  const ListenAddress place(address);
  place.CheckAvailable();
  engine_ = std::make_unique<Engine>(place, std::move(options), std::move(handler));
  address_ = place.WithPort(engine_->port());
}

WebServer::~WebServer() = default;

}  // namespace gnomon
