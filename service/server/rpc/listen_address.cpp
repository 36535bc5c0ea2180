#include "service/server/rpc/listen_address.h"

#include <netdb.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <memory>

#include "base/fail.h"
#include "base/text.h"

namespace gnomon {
namespace {

using AddressList = std::unique_ptr<addrinfo, void (*)(addrinfo*)>;

AddressList Resolve(const std::string& host, int port) {
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* list = nullptr;
  const int error = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &list);
  if (error != 0) Fail("cannot listen on the host {}: {}", Quoted(host), gai_strerror(error));
  return {list, &freeaddrinfo};
}

bool IsLoopbackAddress(const addrinfo& address) {
  if (address.ai_family == AF_INET6) {
    return IN6_IS_ADDR_LOOPBACK(&reinterpret_cast<const sockaddr_in6*>(address.ai_addr)->sin6_addr);
  }
  return ntohl(reinterpret_cast<const sockaddr_in*>(address.ai_addr)->sin_addr.s_addr) >> 24 ==
         IN_LOOPBACKNET;
}

/// None if it fails, and errno tells why.
FileDescriptor TryListening(sockaddr_storage address, int port) {
  SetPort(address, port);
  FileDescriptor listening(socket(address.ss_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (!listening) return listening;
  const int yes = 1;
  const int no = 0;
  setsockopt(listening.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  if (address.ss_family == AF_INET6) setsockopt(listening.get(), IPPROTO_IPV6, IPV6_V6ONLY, &no, sizeof no);
  const bool listens =
      bind(listening.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
      listen(listening.get(), SOMAXCONN) == 0;
  return listens ? std::move(listening) : FileDescriptor();
}

}  // namespace

// Both families have the port in the same place.
void SetPort(sockaddr_storage& address, int port) {
  reinterpret_cast<sockaddr_in&>(address).sin_port = htons(static_cast<std::uint16_t>(port));
}

int PortOf(const FileDescriptor& socket) {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin_port);
}

ListenAddress::ListenAddress(const std::string& text) {
  const std::size_t colon = text.rfind(':');
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(colon == std::string::npos ? end : &text[colon + 1], end, port_);
  host_ = text.substr(0, colon);
  const bool bracketed = host_.starts_with('[') && host_.ends_with(']');
  if (bracketed) host_ = host_.substr(1, host_.size() - 2);
  if (error != std::errc() || stop != end || port_ < 0 || port_ > UINT16_MAX || host_.empty() ||
      (!bracketed && host_.find(':') != std::string::npos)) {
    Fail("{} is not HOST:PORT with a port of 0..65535, such as 127.0.0.1:50551 or [::1]:50551", Quoted(text));
  }
}

std::vector<sockaddr_storage> ListenAddress::Resolved() const {
  const AddressList list = Resolve(host_, port_);
  std::vector<sockaddr_storage> addresses;
  for (const addrinfo* address = list.get(); address != nullptr; address = address->ai_next) {
    sockaddr_storage found{};
    std::memcpy(&found, address->ai_addr, address->ai_addrlen);
    const auto is_same = [&](const sockaddr_storage& other) {
      return std::memcmp(&other, &found, address->ai_addrlen) == 0;
    };
    if (std::ranges::none_of(addresses, is_same)) addresses.push_back(found);  // A hosts file may repeat one.
  }
  return addresses;
}

bool ListenAddress::IsLoopback() const {
  const AddressList list = Resolve(host_, port_);
  for (const addrinfo* address = list.get(); address != nullptr; address = address->ai_next) {
    if (!IsLoopbackAddress(*address)) return false;
  }
  return true;
}

std::vector<FileDescriptor> ListenAddress::Listen() const {
  std::vector<FileDescriptor> sockets;
  int error = 0;
  for (const sockaddr_storage& address : Resolved()) {
    FileDescriptor listening = TryListening(address, sockets.empty() ? port_ : PortOf(sockets.front()));
    error = listening ? 0 : errno;
    if (error == EADDRINUSE) {
      Fail("cannot listen on {}: the port is already in use (by another gnomond?)", WithPort(port_));
    }
    if (listening) sockets.push_back(std::move(listening));
  }
  if (sockets.empty())
    Fail("cannot listen on {}: {}", WithPort(port_), std::generic_category().message(error));
  return sockets;
}

std::string ListenAddress::WithPort(int port) const {
  return (host_.find(':') == std::string::npos ? host_ : "[" + host_ + "]") + ":" + std::to_string(port);
}

}  // namespace gnomon
