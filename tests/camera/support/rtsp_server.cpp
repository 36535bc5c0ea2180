#include "tests/camera/support/rtsp_server.h"

#include <arpa/inet.h>
#include <poll.h>

#include <array>

#include "base/fail.h"

namespace gnomon {
namespace {

bool IsReadable(int descriptor, int wait_ms) {
  pollfd readable{.fd = descriptor, .events = POLLIN, .revents = 0};
  return poll(&readable, 1, wait_ms) > 0;
}

void SendText(int client, const std::string& bytes) {
  send(client, bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

std::string BigEndian(size_t value, int bytes) {
  std::string text;
  while (bytes-- > 0) text += static_cast<char>(value >> (8 * bytes));
  return text;
}

std::string RtspAnswer(const std::string& request) {
  const size_t sequence = request.find("CSeq:");
  const std::string echo = request.substr(sequence, request.find('\n', sequence) + 1 - sequence);
  if (request.find("Basic YWRtaW46czNjcmV0") == std::string::npos) {
    return "RTSP/1.0 401 Unauthorized\r\n" + echo + "WWW-Authenticate: Basic realm=\"camera\"\r\n\r\n";
  }
  const std::string body =
      request.starts_with("DESCRIBE") ? "v=0\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\n" : "";
  return fmt::format(
      "RTSP/1.0 200 OK\r\n{}Session: 1\r\nTransport: RTP/AVP/TCP;unicast;interleaved=0-1\r\nContent-Length: "
      "{}\r\n\r\n{}",
      echo, body.size(), body);
}

}  // namespace

RtspServer::RtspServer(const std::string& h264) : listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const std::string start_code("\0\0\1", 3);
  for (size_t at = h264.find(start_code); at != std::string::npos;) {
    const size_t start = at + start_code.size();
    at = h264.find(start_code, start);
    units_.push_back(h264.substr(start, at - start));
  }
  sockaddr_in address{
      .sin_family = AF_INET, .sin_port = 0, .sin_addr = {htonl(INADDR_LOOPBACK)}, .sin_zero = {}};
  socklen_t size = sizeof address;
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(listener_.get(), generic, size) != 0 || listen(listener_.get(), 4) != 0 ||
      getsockname(listener_.get(), generic, &size) != 0) {
    Fail("cannot listen on loopback");
  }
  port_ = ntohs(address.sin_port);
  thread_ = std::jthread([this](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      if (!IsReadable(listener_.get(), 20)) continue;
      const FileDescriptor client(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
      Serve(client.get(), stop);
    }
  });
}

std::string RtspServer::Url(const std::string& password) const {
  return fmt::format("rtsp://admin:{}@127.0.0.1:{}/live", password, port_);
}

void RtspServer::Serve(int client, const std::stop_token& stop) const {
  constexpr size_t kTicksPerFrame = 90'000 / 25;
  bool playing = false;
  for (size_t packet = 0, frame = 0; !stop.stop_requested() && behaviour != Behaviour::kHangUp;) {
    if (IsReadable(client, 40)) {
      std::array<char, 4096> bytes{};
      if (recv(client, bytes.data(), bytes.size() - 1, 0) <= 0) return;
      const std::string request = bytes.data();
      if (request.find("CSeq:") != std::string::npos && behaviour == Behaviour::kServe)
        SendText(client, RtspAnswer(request));
      playing = playing || request.starts_with("PLAY");
    }
    for (bool is_slice = !playing || behaviour != Behaviour::kServe; !is_slice; ++packet) {
      const std::string& unit = units_[packet % units_.size()];
      is_slice = (unit[0] & 0x1F) <= 5;
      const std::string rtp = BigEndian(is_slice ? 0x80E0 : 0x8060, 2) + BigEndian(packet, 2) +
                              BigEndian(frame * kTicksPerFrame, 4) + BigEndian(1, 4) + unit;
      SendText(client, "$" + BigEndian(rtp.size(), 3) + rtp);
      if (is_slice) ++frame;
    }
  }
}

}  // namespace gnomon
