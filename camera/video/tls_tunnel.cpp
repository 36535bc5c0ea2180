#include "camera/video/tls_tunnel.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>

#include <array>
#include <cerrno>

namespace gnomon {
namespace {

constexpr std::chrono::milliseconds kGoodbyeTime{100};
constexpr int kRecordBytes = 16 << 10;

}  // namespace

TlsTunnel::~TlsTunnel() { end_ = std::chrono::steady_clock::now() + kGoodbyeTime; }

int TlsTunnel::Open(const std::string& address, FfmpegOptions& options, const Interruption& interrupted) {
  const AVIOInterruptCB is_over = {[](void* self) { return static_cast<TlsTunnel*>(self)->IsOver() ? 1 : 0; },
                                   this};
  AVIOContext* server = nullptr;
  interrupted_ = interrupted;
  const int result = avio_open2(&server, address.c_str(), AVIO_FLAG_READ_WRITE, &is_over, options.address());
  interrupted_ = nullptr;
  server_.reset(server);
  if (result < 0) return result;

  sockaddr_in local{
      .sin_family = AF_INET, .sin_port = 0, .sin_addr = {htonl(INADDR_LOOPBACK)}, .sin_zero = {}};
  socklen_t size = sizeof local;
  auto* const generic = reinterpret_cast<sockaddr*>(&local);
  listener_ = FileDescriptor(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (bind(listener_.get(), generic, size) != 0 || listen(listener_.get(), 1) != 0 ||
      getsockname(listener_.get(), generic, &size) != 0) {
    return AVERROR(errno);
  }
  port_ = ntohs(local.sin_port);
  relay_ = std::jthread([this] { Relay(); });
  return 0;
}

bool TlsTunnel::IsOver() const {
  return std::chrono::steady_clock::now() > end_.load() || (interrupted_ && interrupted_());
}

bool TlsTunnel::AwaitInput(const FileDescriptor& socket) const {
  pollfd input{.fd = socket.get(), .events = POLLIN, .revents = 0};
  while (!IsOver()) {
    if (poll(&input, 1, kGoodbyeTime.count()) > 0) return true;
  }
  return false;
}

// Both directions pass by the connection's buffer, of which it has only one.
void TlsTunnel::Relay() {
  if (!AwaitInput(listener_)) return;
  const FileDescriptor client(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
  if (!client) return;
  const int yes = 1;
  setsockopt(client.get(), IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
  const std::jthread downstream([&] {
    std::array<std::uint8_t, kRecordBytes> bytes{};
    for (;;) {
      const int count = server_->read_packet(server_->opaque, bytes.data(), kRecordBytes);
      if (count <= 0 || send(client.get(), bytes.data(), static_cast<size_t>(count), MSG_NOSIGNAL) != count)
        break;
    }
    shutdown(client.get(), SHUT_WR);
  });
  std::array<std::uint8_t, kRecordBytes> bytes{};
  while (AwaitInput(client)) {
    const auto count = static_cast<int>(recv(client.get(), bytes.data(), bytes.size(), 0));
    if (count <= 0 || server_->write_packet(server_->opaque, bytes.data(), count) < 0) break;
  }
  shutdown(client.get(), SHUT_RDWR);
}

}  // namespace gnomon
