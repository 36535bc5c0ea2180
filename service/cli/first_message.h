#pragma once

#include <stop_token>

#include "service/client/subscriber.h"

namespace gnomon {

/// How long a command waits on a subscriber before it looks for a signal.
inline constexpr std::chrono::milliseconds kStopCheckInterval{100};

/// Gives a daemon that is just starting a few seconds, and then throws if it is out of reach. Null if the
/// stream ends or `stop` comes first.
template <class Message>
std::shared_ptr<const Message> FirstMessage(Subscriber<Message>& subscriber, const std::stop_token& stop) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(5);
  while (!stop.stop_requested() && subscriber.state() != StreamState::kEnded) {
    if (auto message = subscriber.Next(kStopCheckInterval)) return message;
    const std::string problem = subscriber.problem();
    if (!problem.empty() && std::chrono::steady_clock::now() > deadline) throw ServiceError(problem);
  }
  return nullptr;
}

}  // namespace gnomon
