#pragma once

#include <httplib.h>

#include <future>
#include <memory>
#include <string>

#undef _res  // httplib brings in this macro of resolv.h, and Eigen has parameters of the same name.

namespace gnomon {

/// A read-only HTTP server on threads of its own.
class WebServer {
 public:
  /// Takes the port, or throws with the cause. `threads` requests are served at once.
  WebServer(const std::string& address, int threads);
  ~WebServer();

  /// Add them before Start().
  httplib::Server& routes() { return *server_; }
  void Start();

  /// With the port that it got.
  const std::string& address() const { return address_; }

 private:
  std::unique_ptr<httplib::Server> server_;
  std::string address_;
  std::future<bool> listening_;
};

}  // namespace gnomon
