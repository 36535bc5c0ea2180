#include "service/server/daemon/request_gate.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <deque>
#include <thread>
#include <vector>

namespace gnomon {
namespace {

// A browser sends under a kilobyte at once, and more only for its cookies.
constexpr std::size_t kMaxHeadBytes = 16 << 10;
constexpr std::chrono::seconds kHeadTimeout{5};

// One more drops the oldest, so those who send nothing cannot shut out those who send their request.
constexpr std::size_t kMaxUnfinishedHeads = 256;

constexpr std::chrono::milliseconds kGateWakeInterval{100};

constexpr std::string_view kHeadEnd = "\r\n\r\n";

struct Caller {
  FileDescriptor connection;  ///< Closed or handed on once we are done with it.
  std::chrono::steady_clock::time_point deadline;
  std::string head{};
};

void TurnAway(Caller& caller, std::string_view status) {
  RefuseRequest(std::exchange(caller.connection, FileDescriptor()), status);
}

void ReadHead(Caller& caller, const RequestTaker& take) {
  std::array<char, kMaxHeadBytes> bytes{};
  const ssize_t count = recv(caller.connection.get(), bytes.data(), kMaxHeadBytes - caller.head.size(), 0);
  if (count <= 0) {
    if (count == 0 || (errno != EAGAIN && errno != EINTR)) caller.connection = FileDescriptor();
    return;
  }
  caller.head.append(bytes.data(), static_cast<std::size_t>(count));
  if (const std::size_t end = caller.head.find(kHeadEnd); end != std::string::npos) {
    take(std::move(caller.connection), std::string_view(caller.head).substr(0, end));
  } else if (caller.head.size() == kMaxHeadBytes) {
    TurnAway(caller, "431 Request Header Fields Too Large");
  }
}

void AcceptCaller(int listener, std::deque<Caller>& callers) {
  FileDescriptor connection(accept4(listener, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (!connection) {
    // The listener stays ready meanwhile.
    if (errno == EMFILE || errno == ENFILE) std::this_thread::sleep_for(kGateWakeInterval);
    return;
  }
  if (callers.size() == kMaxUnfinishedHeads) callers.pop_front();
  callers.push_back({std::move(connection), std::chrono::steady_clock::now() + kHeadTimeout});
}

}  // namespace

void AdmitRequests(int listener, const std::stop_token& stop, const RequestTaker& take) {
  fcntl(listener, F_SETFL, O_NONBLOCK);
  std::deque<Caller> callers;
  std::vector<pollfd> watched;
  while (!stop.stop_requested()) {
    watched.clear();
    for (const Caller& caller : callers) watched.push_back({caller.connection.get(), POLLIN, 0});
    watched.push_back({listener, POLLIN, 0});
    poll(watched.data(), watched.size(), kGateWakeInterval.count());

    const auto now = std::chrono::steady_clock::now();
    for (std::size_t index = 0; index < callers.size(); ++index) {
      Caller& caller = callers[index];
      if (watched[index].revents != 0) ReadHead(caller, take);
      if (caller.connection && now > caller.deadline) TurnAway(caller, "408 Request Timeout");
    }
    std::erase_if(callers, [](const Caller& caller) { return !caller.connection; });
    if (watched.back().revents != 0) AcceptCaller(listener, callers);
  }
}

void RefuseRequest(const FileDescriptor& connection, std::string_view status) {
  const std::string reply =
      fmt::format("HTTP/1.1 {}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n", status);
  send(connection.get(), reply.data(), reply.size(), MSG_NOSIGNAL);
}

}  // namespace gnomon
