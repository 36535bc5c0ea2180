#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "service/client/connection.h"

namespace gnomon {

struct SubscriberOptions {
  /// At most so many messages a second. Default: one for each frame.
  std::optional<float> max_rate_hz{};
  /// Time constant of an exponential average of the light, up to 60 s. Default: none.
  std::chrono::milliseconds smoothing{0};
  /// Next() hands over the messages in order, rather than the newest. Of frames, 8 may wait, and of estimates
  /// 1,000; a reader that is slower still misses some, unless the service is hosted and waits for it.
  bool in_order = false;
};

enum class StreamState {
  kConnecting,  ///< The daemon is out of reach, and we keep trying. Whatever Latest() gives is stale.
  kConnected,
  kEnded,  ///< The recording is over, and Next() has handed over its last message.
};

/// A stream of estimates or frames. A thread of its own drains it, keeps the newest message and reconnects
/// after a loss, so a slow reader never falls behind.
///
///     gnomon::EstimateSubscriber light(gnomon::Connection(), {.max_rate_hz = 10});
///     while (drawing) {
///       if (const auto estimate = light.Latest()) Draw(*estimate);
///     }
template <class Message>
class Subscriber {
 public:
  explicit Subscriber(const Connection& connection, const SubscriberOptions& options = {});
  ~Subscriber();

  /// The newest message, without waiting. It outlasts a lost connection. Null before the first.
  std::shared_ptr<const Message> Latest() const;

  /// Waits for a message that it has not handed over yet. Null after `timeout`, and at the end. Throws
  /// ServiceError if the daemon has refused the subscription or a hosted service has failed.
  std::shared_ptr<const Message> Next(std::chrono::milliseconds timeout);

  StreamState state() const;

  /// Why the last attempt to connect failed. Empty while connected, and until an attempt has failed.
  std::string problem() const;

 private:
  class Stream;
  std::unique_ptr<Stream> stream_;
};

using EstimateSubscriber = Subscriber<v1::Estimate>;
using FrameSubscriber = Subscriber<v1::Frame>;

extern template class Subscriber<v1::Estimate>;
extern template class Subscriber<v1::Frame>;

}  // namespace gnomon
