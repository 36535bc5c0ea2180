#include "service/server/daemon/web_stream.h"

#include <microhttpd.h>

#include <utility>

namespace gnomon {

void WebStream::Offer(std::function<std::string()> piece) {
  const std::lock_guard lock(mutex_);
  if (!ended_) next_ = std::move(piece);
  Resume();
}

void WebStream::OfferIfIdle(const std::string& piece) {
  const std::lock_guard lock(mutex_);
  if (suspended_ != nullptr) unsent_ = piece;
  Resume();
}

void WebStream::End() {
  const std::lock_guard lock(mutex_);
  ended_ = true;
  Resume();
}

ssize_t WebStream::Read(MHD_Connection* connection, std::span<char> room) {
  const std::lock_guard lock(mutex_);
  if (unsent_.empty() && next_) unsent_ = std::exchange(next_, nullptr)();
  if (unsent_.empty()) {
    if (ended_) return MHD_CONTENT_READER_END_OF_STREAM;
    MHD_suspend_connection(connection);
    suspended_ = connection;
  }
  const std::size_t count = unsent_.copy(room.data(), room.size());
  unsent_.erase(0, count);
  return static_cast<ssize_t>(count);
}

void WebStream::Resume() {
  if (suspended_ != nullptr) MHD_resume_connection(std::exchange(suspended_, nullptr));
}

}  // namespace gnomon
