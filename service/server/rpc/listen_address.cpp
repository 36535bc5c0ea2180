#include "service/server/rpc/listen_address.h"

#include <netdb.h>
#include <unistd.h>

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

/// The errno of binding to it, or 0.
int TryBind(const addrinfo& address) {
  const int descriptor = socket(address.ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (descriptor < 0) return errno;
  const int yes = 1;
  setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
  const int error = bind(descriptor, address.ai_addr, address.ai_addrlen) == 0 ? 0 : errno;
  close(descriptor);
  return error;
}

}  // namespace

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
    std::memcpy(&addresses.emplace_back(), address->ai_addr, address->ai_addrlen);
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

void ListenAddress::CheckAvailable() const {
  const AddressList list = Resolve(host_, port_);
  bool any_works = false;
  int error = 0;
  for (const addrinfo* address = list.get(); address != nullptr; address = address->ai_next) {
    error = TryBind(*address);
    if (error == EADDRINUSE) {
      Fail("cannot listen on {}: the port is already in use (by another gnomond?)", WithPort(port_));
    }
    any_works = any_works || error == 0;
  }
  if (!any_works) Fail("cannot listen on {}: {}", WithPort(port_), std::generic_category().message(error));
}

std::string ListenAddress::WithPort(int port) const {
  return (host_.find(':') == std::string::npos ? host_ : "[" + host_ + "]") + ":" + std::to_string(port);
}

}  // namespace gnomon
