#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "service/server/publishing/on_air.h"
#include "service/server/publishing/publication.h"
#include "service/server/publishing/subscription.h"

namespace gnomon {

using EstimateOutbox = Outbox<SharedPublication>;

/// Hands the newest estimate to every subscriber, on a thread of its own: publishing costs the pipeline the
/// same for none as for a thousand. Any thread may call it.
class EstimateHub {
 public:
  explicit EstimateHub(int max_subscribers);

  void Publish(SharedPublication publication);

  /// Closes every stream, now and later, after the last estimate.
  void End(const Ending& ending);

  /// WAITING before the first frame.
  SharedPublication Latest() const;

  /// The same, for a client that asks instead of subscribing.
  SharedPublication Poll();
  std::chrono::nanoseconds SincePolled() const;

  /// The subscriber gets the latest estimate at once. Throws TooManySubscribers.
  void Join(const std::shared_ptr<EstimateOutbox>& outbox, const Terms& terms);
  void Leave(const EstimateOutbox* outbox);

  int size() const;

 private:
  struct Member {
    std::shared_ptr<EstimateOutbox> outbox;
    std::chrono::nanoseconds smoothing;
    RateGate gate;
    std::int64_t seen = -1;  ///< The count of publications when it was last considered.
  };

  /// The light as all subscribers with one time constant get it.
  struct Feed {
    LightSmoother smoother;
    SharedPublication source{};
    SharedPublication smoothed{};
  };

  void Run(const std::stop_token& stop);
  void DeliverRound(std::unique_lock<std::mutex>& lock);

  const int max_subscribers_;

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  SharedPublication latest_;
  std::int64_t publications_ = 0;
  std::map<const EstimateOutbox*, Member> members_;
  std::optional<Ending> ending_;
  std::optional<std::chrono::steady_clock::time_point> polled_;
  bool has_work_ = false;

  std::map<std::chrono::nanoseconds, Feed> feeds_;  // Only for the thread.
  std::jthread thread_;
};

}  // namespace gnomon
