#pragma once

#include <filesystem>
#include <string>

namespace gnomon {

inline constexpr const char* kDefaultAddress = "127.0.0.1:50551";

/// The largest message in either direction. It holds a frame of 4096 x 2160 pixels with all its maps.
inline constexpr int kMaxMessageBytes = 128 << 20;

/// The most frames that one subscriber may have asked for and not yet received.
inline constexpr int kMaxOpenFrameRequests = 8;

/// PEM files for TLS in which both sides prove who they are. Give all three, or none for a plain connection.
struct TlsFiles {
  std::filesystem::path authority{};    ///< The certificate that signed the other side's.
  std::filesystem::path certificate{};  ///< Our own.
  std::filesystem::path key{};          ///< The private key of `certificate`.

  bool empty() const { return authority.empty() && certificate.empty() && key.empty(); }
};

/// Where a daemon listens.
struct Endpoint {
  std::string address = kDefaultAddress;  ///< HOST:PORT.
  TlsFiles tls{};                         ///< A daemon demands it on any address but loopback.
};

}  // namespace gnomon
