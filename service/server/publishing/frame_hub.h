#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "estimation/estimator.h"
#include "service/server/frame_wire.h"
#include "service/server/publishing/on_air.h"
#include "service/server/publishing/publication.h"
#include "service/server/publishing/subscription.h"

namespace gnomon {

using FrameOutbox = Outbox<WirePieces>;

/// Answers each request of a frame subscriber with the next frame. All subscribers share its pixels, and a
/// thread of the hub's own sends them. Any thread may call it.
class FrameHub {
 public:
  FrameHub(Rig rig, int max_subscribers);

  /// For the frames that are offered from now on.
  void ChangeRig(Rig rig);

  /// Calls `make_pictures` only if somebody takes this frame.
  void Offer(const SharedPublication& publication,
             const std::function<std::pair<Frame, SceneMaps>()>& make_pictures);

  /// Waits until somebody would take a frame. False if `stop` came first.
  bool WaitForRequest(const std::stop_token& stop);

  /// Closes every stream, now and later, after the frames that are under way.
  void End(const Ending& ending);

  /// Throws TooManySubscribers.
  void Join(const std::shared_ptr<FrameOutbox>& outbox);
  void Leave(const FrameOutbox* outbox);

  /// Asks for one more frame. Only the first request's terms count.
  void Request(const FrameOutbox* outbox, const Terms& terms);

  /// No more requests will come: the stream closes once those that are open have been answered.
  void EndRequests(const FrameOutbox* outbox);

  /// One frame has left the outbox.
  void Sent(const FrameOutbox* outbox);

  int size() const;

 private:
  struct Member {
    std::shared_ptr<FrameOutbox> outbox;
    RateGate gate{};
    std::optional<LightSmoother> smoother{};  ///< From the first request on.
    std::int64_t open_requests = 0;
    int under_way = 0;
    bool asks_no_more = false;

    bool WantsFrame() const;
  };

  void Update(const FrameOutbox* outbox, const std::function<void(Member&)>& change);
  void CloseAfterQueue(std::shared_ptr<FrameOutbox> outbox, const Ending& ending);
  void Run(const std::stop_token& stop);

  const int max_subscribers_;

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<const FrameOutbox*, Member> members_;
  Rig rig_;
  std::deque<std::function<void()>> jobs_;
  std::optional<Ending> ending_;

  std::jthread thread_;
};

}  // namespace gnomon
