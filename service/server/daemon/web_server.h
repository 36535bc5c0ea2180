#pragma once

#include <httplib.h>

#include <memory>
#include <string>
#include <thread>

#undef _res  // httplib brings in this macro of resolv.h, and Eigen has parameters of the same name.

namespace gnomon {

/// A read-only HTTP server on threads of its own, fit to face the public. A connection carries one request,
/// and of its headers the routes see only Origin.
class WebServer {
 public:
  /// Takes the port, or throws with the cause. `threads` requests are served at once.
  WebServer(const std::string& address, int threads);
  ~WebServer();

  /// Add them before Start().
  httplib::Server& routes();
  void Start();

  /// With the port that it got.
  const std::string& address() const { return address_; }

 private:
  class Router;

  void Serve(const std::stop_token& stop);

  const std::size_t threads_;
  std::unique_ptr<Router> router_;
  std::string address_;
  std::jthread serving_;
};

}  // namespace gnomon
