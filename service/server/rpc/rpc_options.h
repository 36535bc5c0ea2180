#pragma once

#include <string>
#include <vector>

#include "service/client/endpoint.h"

namespace gnomon {

/// With TLS: the common names of the client certificates that may do more than get the light. "*" is any.
struct ClientRights {
  std::vector<std::string> frames{};
  std::vector<std::string> control{};
  std::vector<std::string> push{};
};

struct RpcOptions {
  std::string address{};  ///< HOST:PORT; port 0 takes a free one. Empty: only within this process.
  TlsFiles tls{};
  ClientRights rights{};
};

}  // namespace gnomon
