#include "service/server/rpc/local_user.h"

#include <grp.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pwd.h>

#include <algorithm>
#include <climits>
#include <cstring>
#include <vector>

#include "base/descriptor.h"

namespace gnomon {
namespace {

void CopyEndpoint(const sockaddr_storage& from, __be32 (&address)[4], __be16& port) {
  if (from.ss_family == AF_INET6) {
    const auto& endpoint = reinterpret_cast<const sockaddr_in6&>(from);
    std::memcpy(address, &endpoint.sin6_addr, sizeof address);
    port = endpoint.sin6_port;
  } else {
    const auto& endpoint = reinterpret_cast<const sockaddr_in&>(from);
    address[0] = endpoint.sin_addr.s_addr;
    port = endpoint.sin_port;
  }
}

}  // namespace

std::optional<uid_t> OwnerOfConnection(const sockaddr_storage& client, const sockaddr_storage& server) {
  if (client.ss_family != server.ss_family) return std::nullopt;
  struct {
    nlmsghdr header;
    inet_diag_req_v2 body;
  } request{};
  request.header.nlmsg_len = sizeof request;
  request.header.nlmsg_type = SOCK_DIAG_BY_FAMILY;
  request.header.nlmsg_flags = NLM_F_REQUEST;
  request.body.sdiag_family = static_cast<__u8>(client.ss_family);
  request.body.sdiag_protocol = IPPROTO_TCP;
  inet_diag_sockid& id = request.body.id;
  CopyEndpoint(client, id.idiag_src, id.idiag_sport);
  CopyEndpoint(server, id.idiag_dst, id.idiag_dport);
  std::ranges::fill(id.idiag_cookie, INET_DIAG_NOCOOKIE);

  struct {
    nlmsghdr header;
    inet_diag_msg body;
  } reply{};
  const FileDescriptor kernel(socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
  if (send(kernel.get(), &request, sizeof request, 0) < 0 ||
      recv(kernel.get(), &reply, sizeof reply, MSG_DONTWAIT) != sizeof reply ||
      reply.header.nlmsg_type != SOCK_DIAG_BY_FAMILY) {
    return std::nullopt;
  }
  // The kernel reports a socket that its program has closed as root's.
  if (reply.body.idiag_state != TCP_ESTABLISHED || reply.body.idiag_inode == 0) return std::nullopt;
  return reply.body.idiag_uid;
}

LocalUser LookUpUser(uid_t user, const char* group) {
  constexpr std::size_t kEntryBytes = 64 << 10;
  std::vector<char> texts(kEntryBytes);
  passwd account{};
  passwd* found_account = nullptr;
  getpwuid_r(user, &account, texts.data(), texts.size(), &found_account);
  if (found_account == nullptr) return {.name = std::to_string(user)};
  LocalUser result{.name = account.pw_name};

  struct group entry {};
  struct group* found_group = nullptr;
  getgrnam_r(group, &entry, texts.data(), texts.size(), &found_group);
  std::vector<gid_t> groups(NGROUPS_MAX);
  int count = NGROUPS_MAX;
  if (found_group != nullptr &&
      getgrouplist(result.name.c_str(), account.pw_gid, groups.data(), &count) >= 0) {
    result.is_in_group = std::count(groups.begin(), groups.begin() + count, entry.gr_gid) > 0;
  }
  return result;
}

}  // namespace gnomon
