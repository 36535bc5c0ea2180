#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include <string>

#include "base/descriptor.h"
#include "base/fail.h"

namespace gnomon {

/// Holds a free UDP port on loopback, and never reads what is sent to it.
class UdpPort {
 public:
  UdpPort() {
    socklen_t size = sizeof address_;
    auto* address = reinterpret_cast<sockaddr*>(&address_);
    if (bind(socket_.get(), address, size) != 0 || getsockname(socket_.get(), address, &size) != 0)
      Fail("cannot open a UDP port");
  }

  std::string number() const { return std::to_string(ntohs(address_.sin_port)); }

 private:
  FileDescriptor socket_{socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
  sockaddr_in address_{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
};

}  // namespace gnomon
