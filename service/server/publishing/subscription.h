#pragma once

#include <chrono>
#include <optional>
#include <stdexcept>
#include <string>

namespace gnomon {

namespace v1 {
class Subscription;
}

/// Why a stream ends.
struct Ending {
  enum class Kind {
    kFinished,  ///< The recording is over, or the client has all that it asked for.
    kStopped,   ///< The daemon goes away, and may come back.
    kFailed,    ///< A hosted source has failed for good.
  };

  Kind kind = Kind::kFinished;
  std::string cause{};
};

/// One client's end of a stream. Neither call may block, and both may still come after the client has left.
template <class Item>
class Outbox {
 public:
  virtual ~Outbox() = default;
  virtual void Send(Item item) = 0;
  virtual void Close(const Ending& ending) = 0;
};

class TooManySubscribers : public std::runtime_error {
 public:
  TooManySubscribers(int limit, const std::string& what_of, const std::string& setting);
};

/// What a subscriber has asked for.
struct Terms {
  std::chrono::nanoseconds min_interval{};
  std::chrono::nanoseconds smoothing{};
};

/// Throws std::invalid_argument for a value out of range.
Terms TermsOf(std::optional<double> max_rate_hz, double smoothing_s);
Terms TermsOf(const v1::Subscription& request);

/// Thins a stream to one message per interval on average, however the frames beat against it.
class RateGate {
 public:
  explicit RateGate(std::chrono::nanoseconds interval = {}) : interval_(interval) {}

  bool Admits(std::chrono::steady_clock::time_point now);

 private:
  std::chrono::nanoseconds interval_;
  std::optional<std::chrono::steady_clock::time_point> due_;
};

}  // namespace gnomon
