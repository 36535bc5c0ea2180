#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "service/server/daemon/web_stream.h"

namespace gnomon {

using NamedTexts = std::vector<std::pair<std::string, std::string>>;

struct WebRequest {
  std::string path;
  NamedTexts parameters;
  std::string origin;
  std::string host;
  std::string client;               ///< Its IP address.
  std::optional<std::string> body;  ///< Of a POST.
};

struct WebAnswer {
  unsigned status = 200;
  std::string content_type = "text/plain; charset=utf-8";
  std::string body{};
  std::shared_ptr<WebStream>
      events{};  ///< Server-sent events, in place of `body`. Let go when the client leaves.
  NamedTexts headers{};
};

struct WebOptions {
  int streams = 0;  ///< Room for connections that stay.
  std::size_t max_body_bytes =
      0;                      ///< Of a POST. With 0 it is read-only, and a connection carries one request.
  std::string certificate{};  ///< In PEM, like the key. With them it speaks HTTPS.
  std::string key{};
};

/// An HTTP server that is fit to face the public: libmicrohttpd, with its limits on the size, number
/// and silence of connections. One thread serves all clients.
class WebServer {
 public:
  /// Answers GET, HEAD and POST. All clients wait while it does.
  using Handler = std::function<WebAnswer(const WebRequest&)>;

  /// Takes the port, or throws with the cause.
  WebServer(const std::string& address, WebOptions options, Handler handler);
  ~WebServer();

  /// With the port that it got.
  const std::string& address() const { return address_; }

 private:
  class Engine;

  std::unique_ptr<Engine> engine_;
  std::string address_;
};

}  // namespace gnomon
