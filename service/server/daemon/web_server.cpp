#include "service/server/daemon/web_server.h"

#include "camera/files/fail.h"
#include "service/server/rpc/listen_address.h"

namespace gnomon {
namespace {

// A client that has stalled gives up its thread after this long.
constexpr std::chrono::seconds kClientPatience{2};

httplib::Server::HandlerResponse RefuseAllButReading(const httplib::Request& request,
                                                     httplib::Response& response) {
  if (request.method == "GET" || request.method == "HEAD") return httplib::Server::HandlerResponse::Unhandled;
  response.status = 405;
  response.set_header("Allow", "GET, HEAD");
  return httplib::Server::HandlerResponse::Handled;
}

}  // namespace

WebServer::WebServer(const std::string& address, int threads) : server_(std::make_unique<httplib::Server>()) {
  const ListenAddress place(address);
  place.CheckAvailable();
  server_->new_task_queue = [threads] { return new httplib::ThreadPool(static_cast<std::size_t>(threads)); };
  server_->set_socket_options([](int socket) {  // httplib's own let two servers share a port.
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
  });
  server_->set_tcp_nodelay(true);
  server_->set_keep_alive_max_count(1);  // An idle connection would hold a thread.
  server_->set_keep_alive_timeout(kClientPatience.count());
  server_->set_read_timeout(kClientPatience);
  server_->set_write_timeout(kClientPatience);
  server_->set_pre_routing_handler(RefuseAllButReading);

  int port = place.port();
  if (port == 0) {
    port = server_->bind_to_any_port(place.host());
  } else if (!server_->bind_to_port(place.host(), port)) {
    port = -1;
  }
  if (port < 0) Fail("cannot serve HTTP on {}", address);
  address_ = place.WithPort(port);
}

WebServer::~WebServer() {
  if (!listening_.valid()) return;
  do {
    server_->stop();  // It does nothing until the thread has begun to listen.
  } while (listening_.wait_for(std::chrono::milliseconds(5)) != std::future_status::ready);
}

void WebServer::Start() {
  listening_ = std::async(std::launch::async, [this] { return server_->listen_after_bind(); });
}

}  // namespace gnomon
