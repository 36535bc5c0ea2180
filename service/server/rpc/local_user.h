#pragma once

#include <sys/socket.h>
#include <sys/types.h>

#include <optional>
#include <string>

namespace gnomon {

/// The user whose socket on this machine is connected from `client` to `server`, as the kernel knows it.
/// Nothing unless that socket is open in both directions.
std::optional<uid_t> OwnerOfConnection(const sockaddr_storage& client, const sockaddr_storage& server);

struct LocalUser {
  std::string name;  ///< The number, for a user without a name.
  bool is_in_group = false;
};

/// By the system's user database, so a change of `group` counts at once.
LocalUser LookUpUser(uid_t user, const char* group);

}  // namespace gnomon
