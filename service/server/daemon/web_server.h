#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "service/server/daemon/web_stream.h"

namespace gnomon {

using NamedTexts = std::vector<std::pair<std::string, std::string>>;

struct WebRequest {
  std::string path;
  NamedTexts parameters;
  std::string origin;
  std::string client;  ///< Its IP address.
};

struct WebAnswer {
  unsigned status = 200;
  std::string content_type = "text/plain; charset=utf-8";
  std::string body{};
  std::shared_ptr<WebStream>
      events{};  ///< Server-sent events, in place of `body`. Let go when the client leaves.
  NamedTexts headers{};
};

/// A read-only HTTP server that is fit to face the public: libmicrohttpd, with its limits on the size, number
/// and silence of connections. One thread serves all clients, and a connection carries one request.
class WebServer {
 public:
  /// Answers GET and HEAD. It must not wait.
  using Handler = std::function<WebAnswer(const WebRequest&)>;

  /// Takes the port, or throws with the cause. It has room for `streams` connections that stay.
  WebServer(const std::string& address, int streams, Handler handler);
  ~WebServer();

  /// With the port that it got.
  const std::string& address() const { return address_; }

 private:
  class Engine;

  std::unique_ptr<Engine> engine_;
  std::string address_;
};

}  // namespace gnomon
