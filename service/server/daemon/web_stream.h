#pragma once

#include <sys/types.h>

#include <functional>
#include <mutex>
#include <span>
#include <string>

struct MHD_Connection;

namespace gnomon {

/// The body of an answer that goes on, piece by piece. It holds no thread while it has nothing to send. Any
/// thread may feed it, also after its client has left.
class WebStream {
 public:
  /// Takes the place of a piece that the client has not begun to read. `piece` runs when its turn comes.
  void Offer(std::function<std::string()> piece);

  /// Sends `piece` if nothing else is waiting.
  void OfferIfIdle(const std::string& piece);

  /// After the piece that is waiting.
  void End();

  /// For the server: fills `room`, or suspends the connection until there is more. Returns what libmicrohttpd
  /// expects of a content reader.
  ssize_t Read(MHD_Connection* connection, std::span<char> room);

 private:
  void Resume();

  std::mutex mutex_;
  std::function<std::string()> next_;
  std::string unsent_;
  bool ended_ = false;
  MHD_Connection* suspended_ = nullptr;
};

}  // namespace gnomon
