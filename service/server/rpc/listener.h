#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <thread>
#include <vector>

#include "base/descriptor.h"
#include "service/server/publishing/client_quota.h"
#include "service/server/rpc/listen_address.h"

namespace gnomon {

/// Accepts TCP connections up to a limit, of which one client gets only its share. gRPC's own listener has no
/// limit, and stops for good once the process has run out of file descriptors.
class Listener {
 public:
  /// Takes over a connection's socket, and closes it when it likes.
  using Handler = std::function<void(int listening_socket, int connection)>;

  /// Throws with the cause if it cannot listen. Connections get at most half of the process's descriptors.
  Listener(const ListenAddress& address, int most_connections);

  int port() const { return port_; }

  /// Calls `handler` on another thread, until this object goes.
  void Start(Handler handler);

 private:
  struct Admitted {
    ino_t inode;  // Tells whether the descriptor is still that connection.
    ClientQuota::Place place;
  };

  void Accept(int listening_socket, const Handler& handler);
  bool Admit(int connection, const std::string& client);

  std::vector<FileDescriptor> sockets_;
  int port_ = 0;
  ClientQuota quota_;
  std::map<int, Admitted> admitted_;  // By descriptor.
  std::jthread thread_;
};

}  // namespace gnomon
