#pragma once

#include <arpa/inet.h>
#include <gtest/gtest.h>

#include <string>

#include "base/descriptor.h"

namespace gnomon {

/// A bare connection to the loopback port with which `address` ends.
inline FileDescriptor ConnectTo(const std::string& address) {
  const auto port = static_cast<std::uint16_t>(std::stoi(address.substr(address.rfind(':') + 1)));
  const sockaddr_in server = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
  FileDescriptor connection(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  EXPECT_EQ(connect(connection.get(), reinterpret_cast<const sockaddr*>(&server), sizeof server), 0);
  return connection;
}

}  // namespace gnomon
