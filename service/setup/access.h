#pragma once

#include <optional>
#include <string>

#include "service/server/daemon/web_server.h"
#include "service/server/rpc/listen_address.h"

namespace gnomon::setup {

/// Who may see the page: whoever has its secret address, and comes from no other site.
class Access {
 public:
  Access(const ListenAddress& place, bool has_tls);

  std::string Url(int port) const;

  /// The path after the token, such as "state". Nothing if the request is not admitted.
  std::optional<std::string> Admit(const WebRequest& request) const;

 private:
  std::string scheme_;
  std::string host_;
  std::string prefix_;  // "/TOKEN/"
};

/// The place's host or, for a wildcard, the address of a network that this machine is on.
std::string ReachableHost(const ListenAddress& place);

/// The certificate and its key, in PEM.
std::pair<std::string, std::string> SelfSignedCertificate(const std::string& host);

std::string Fingerprint(const std::string& certificate);

}  // namespace gnomon::setup
