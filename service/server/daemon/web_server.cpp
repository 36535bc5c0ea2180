#include "service/server/daemon/web_server.h"

#include <poll.h>

#include <atomic>

#include "base/fail.h"
#include "base/text.h"
#include "service/server/daemon/request_gate.h"
#include "service/server/rpc/listen_address.h"

namespace gnomon {
namespace {

// A client that has stalled or vanished gives up its thread after this long.
constexpr std::chrono::milliseconds kClientTimeout{20'000};
constexpr int kWriterWakeIntervalMs = 100;

// Holds any single answer, so that only streams wait for a client, and few old events for one that is slow.
constexpr int kSendBufferBytes = 16 << 10;

// Beyond those that are being served. Each holds a file descriptor, which gRPC's clients need too.
constexpr std::size_t kMaxQueuedRequests = 256;

void SetOption(int socket, int level, int name, int value) {
  setsockopt(socket, level, name, &value, sizeof(value));
}

/// The request line and Origin. Other headers would let a client order ranges by the thousand, or a
/// compression that costs more than the estimate.
std::string EssentialHead(std::string_view head) {
  std::string kept;
  for (const std::string_view line : Split(head, "\r\n")) {
    if (kept.empty() || Lowercased(line).starts_with("origin:")) kept.append(line).append("\r\n");
  }
  return kept + "\r\n";
}

/// A connection whose request has been read already.
class Exchange : public httplib::Stream {
 public:
  Exchange(FileDescriptor connection, std::string request, std::stop_token stop)
      : connection_(std::move(connection)), request_(std::move(request)), stop_(std::move(stop)) {
    SetOption(socket(), IPPROTO_TCP, TCP_NODELAY, 1);
    SetOption(socket(), IPPROTO_TCP, TCP_USER_TIMEOUT, kClientTimeout.count());
    SetOption(socket(), SOL_SOCKET, SO_SNDBUF, kSendBufferBytes);
  }

  bool is_readable() const override { return true; }
  bool is_writable() const override { return true; }
  socket_t socket() const override { return connection_.get(); }

  // No route asks who is calling.
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}

  ssize_t read(char* bytes, std::size_t size) override {
    const std::size_t count = request_.copy(bytes, size, read_);
    read_ += count;
    return static_cast<ssize_t>(count);
  }

  ssize_t write(const char* bytes, std::size_t size) override {
    const auto deadline = std::chrono::steady_clock::now() + kClientTimeout;
    do {
      const ssize_t count = send(socket(), bytes, size, MSG_NOSIGNAL);
      if (count >= 0 || errno != EAGAIN) return count;
      pollfd watched = {socket(), POLLOUT, 0};
      poll(&watched, 1, kWriterWakeIntervalMs);
    } while (!stop_.stop_requested() && std::chrono::steady_clock::now() < deadline);
    return -1;
  }

 private:
  FileDescriptor connection_;
  std::string request_;
  std::size_t read_ = 0;
  std::stop_token stop_;
};

httplib::Server::HandlerResponse RefuseAllButReading(const httplib::Request& request,
                                                     httplib::Response& response) {
  if (request.method == "GET" || request.method == "HEAD") return httplib::Server::HandlerResponse::Unhandled;
  response.status = 405;
  response.set_header("Allow", "GET, HEAD");
  return httplib::Server::HandlerResponse::Handled;
}

}  // namespace

/// httplib without its loop over connections, which sets no limit on what a client sends, or how slowly.
class WebServer::Router : public httplib::Server {
 public:
  ~Router() override { Close(); }

  int listener() const { return svr_sock_; }

  void Answer(httplib::Stream& exchange) {
    bool closed = false;
    process_request(exchange, /*close_connection=*/true, closed, nullptr);
  }

  /// Also ends each streamed answer after its next piece.
  void Close() { const FileDescriptor listener(svr_sock_.exchange(INVALID_SOCKET)); }
};

WebServer::WebServer(const std::string& address, int threads)
    : threads_(static_cast<std::size_t>(threads)), router_(std::make_unique<Router>()) {
  const ListenAddress place(address);
  place.CheckAvailable();
  // httplib's own options let two servers share a port.
  router_->set_socket_options([](int socket) { SetOption(socket, SOL_SOCKET, SO_REUSEADDR, 1); });
  router_->set_pre_routing_handler(RefuseAllButReading);

  int port = place.port();
  if (port == 0) {
    port = router_->bind_to_any_port(place.host());
  } else if (!router_->bind_to_port(place.host(), port)) {
    port = -1;
  }
  // httplib's backlog of 5 is too short for the browsers that come back together after a restart.
  if (port < 0 || listen(router_->listener(), SOMAXCONN) != 0) Fail("cannot serve HTTP on {}", address);
  address_ = place.WithPort(port);
}

WebServer::~WebServer() = default;

httplib::Server& WebServer::routes() { return *router_; }

void WebServer::Start() {
  serving_ = std::jthread([this](const std::stop_token& stop) { Serve(stop); });
}

void WebServer::Serve(const std::stop_token& stop) {
  std::atomic<std::size_t> unanswered = 0;
  httplib::ThreadPool workers(threads_);
  AdmitRequests(router_->listener(), stop, [&](FileDescriptor connection, std::string_view head) {
    if (unanswered >= threads_ + kMaxQueuedRequests)
      return RefuseRequest(connection, "503 Service Unavailable");
    ++unanswered;
    workers.enqueue(
        [&, exchange = std::make_shared<Exchange>(std::move(connection), EssentialHead(head), stop)] {
          router_->Answer(*exchange);
          --unanswered;
        });
  });
  router_->Close();
  workers.shutdown();
}

}  // namespace gnomon
