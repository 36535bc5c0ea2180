#pragma once

#include <string>
#include <vector>

#include "service/client/endpoint.h"

namespace gnomon {

/// Who may do more than get the light: common names of certificates with TLS, and local users without. "*" is
/// anybody.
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
