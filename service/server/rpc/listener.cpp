#include "service/server/rpc/listener.h"

#include <netdb.h>
#include <poll.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include "service/server/publishing/subscription.h"
#include "service/server/rpc/local_user.h"

namespace gnomon {
namespace {

sockaddr_storage AddressBy(decltype(&getsockname) ask, int socket) {
  sockaddr_storage address{};
  socklen_t size = sizeof address;
  ask(socket, reinterpret_cast<sockaddr*>(&address), &size);
  return address;
}

// Its user if it is on this machine, and otherwise its host.
std::string ClientOf(int connection) {
  const sockaddr_storage peer = AddressBy(&getpeername, connection);
  if (const std::optional<uid_t> user = OwnerOfConnection(peer, AddressBy(&getsockname, connection)))
    return std::to_string(*user);
  char host[NI_MAXHOST] = {};
  getnameinfo(reinterpret_cast<const sockaddr*>(&peer), sizeof peer, host, sizeof host, nullptr, 0,
              NI_NUMERICHOST);
  return host;
}

ino_t InodeOf(int descriptor) {
  struct stat status {};
  return fstat(descriptor, &status) == 0 ? status.st_ino : 0;
}

}  // namespace

Listener::Listener(const ListenAddress& address, int most_connections)
    : sockets_(address.Listen()),
      port_(PortOf(sockets_.front())),
      quota_(static_cast<int>(std::min<long>(most_connections, sysconf(_SC_OPEN_MAX) / 2)), {}, {}) {}

void Listener::Start(Handler handler) {
  thread_ = std::jthread([this, handler = std::move(handler)](const std::stop_token& stop) {
    std::vector<pollfd> waits;
    for (const FileDescriptor& socket : sockets_)
      waits.push_back({.fd = socket.get(), .events = POLLIN, .revents = 0});
    const std::stop_callback wake(stop, [this] { shutdown(sockets_.front().get(), SHUT_RDWR); });
    while (!stop.stop_requested()) {
      poll(waits.data(), waits.size(), -1);
      for (const pollfd& wait : waits) {
        if ((wait.revents & POLLIN) != 0) Accept(wait.fd, handler);
      }
    }
  });
}

void Listener::Accept(int listening_socket, const Handler& handler) {
  const int connection = accept4(listening_socket, nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK);
  if (connection < 0) {
    if (errno == EMFILE || errno == ENFILE) std::this_thread::sleep_for(std::chrono::milliseconds(100));
    return;
  }
  const std::string client = ClientOf(connection);
  const auto forget_closed = [this] {
    return std::erase_if(admitted_,
                         [](const auto& entry) { return InodeOf(entry.first) != entry.second.inode; });
  };
  if (Admit(connection, client) || (forget_closed() > 0 && Admit(connection, client))) {
    handler(listening_socket, connection);
  } else {
    close(connection);
  }
}

bool Listener::Admit(int connection, const std::string& client) {
  try {
    admitted_[connection] = {InodeOf(connection), quota_.Take(client)};
    return true;
  } catch (const TooManySubscribers&) {
    admitted_.erase(connection);
    return false;
  }
}

}  // namespace gnomon
