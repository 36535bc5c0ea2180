#pragma once

#include <sys/socket.h>

#include <string>
#include <vector>

#include "base/descriptor.h"

namespace gnomon {

void SetPort(sockaddr_storage& address, int port);
int PortOf(const FileDescriptor& socket);

/// HOST:PORT to listen on, with an IPv6 host in brackets. Errors are std::runtime_error with the cause.
class ListenAddress {
 public:
  explicit ListenAddress(const std::string& text);

  const std::string& host() const { return host_; }
  int port() const { return port_; }

  /// All that the host stands for; at least one.
  std::vector<sockaddr_storage> Resolved() const;

  /// Whether only this machine can reach it.
  bool IsLoopback() const;

  /// At least one listening socket, all on one port. Throws if it is in use or not ours.
  std::vector<FileDescriptor> Listen() const;

  /// Throws likewise, for a library that listens itself and would fail without saying why.
  void CheckAvailable() const { Listen(); }

  /// The address once the system has chosen the port.
  std::string WithPort(int port) const;

 private:
  std::string host_;
  int port_ = 0;
};

}  // namespace gnomon
