#include "service/server/publishing/estimate_hub.h"

#include <set>
#include <vector>

namespace gnomon {
namespace {

SharedPublication BeforeFirstFrame() {
  Estimate estimate;
  estimate.frame = -1;
  return std::make_shared<Publication>(estimate, false);
}

}  // namespace

EstimateHub::EstimateHub(int max_subscribers)
    : max_subscribers_(max_subscribers),
      latest_(BeforeFirstFrame()),
      thread_([this](const std::stop_token& stop) { Run(stop); }) {}

void EstimateHub::Publish(SharedPublication publication) {
  {
    const std::lock_guard lock(mutex_);
    latest_.swap(publication);
    ++publications_;
    if (members_.empty()) return;
    has_work_ = true;
  }
  changed_.notify_one();
}

void EstimateHub::End(const Ending& ending) {
  const std::lock_guard lock(mutex_);
  if (!ending_) ending_ = ending;
  has_work_ = true;
  changed_.notify_one();
}

SharedPublication EstimateHub::Latest() const {
  const std::lock_guard lock(mutex_);
  return latest_;
}

SharedPublication EstimateHub::Poll() {
  const std::lock_guard lock(mutex_);
  polled_ = std::chrono::steady_clock::now();
  return latest_;
}

std::chrono::nanoseconds EstimateHub::SincePolled() const {
  const std::lock_guard lock(mutex_);
  return polled_ ? std::chrono::steady_clock::now() - *polled_ : std::chrono::nanoseconds::max();
}

void EstimateHub::Join(const std::shared_ptr<EstimateOutbox>& outbox, const Terms& terms) {
  const std::lock_guard lock(mutex_);
  if (std::ssize(members_) >= max_subscribers_) {
    throw TooManySubscribers(max_subscribers_, "estimate subscribers", "limits.estimate_subscribers");
  }
  members_.emplace(outbox.get(), Member{outbox, terms.smoothing, RateGate(terms.min_interval)});
  has_work_ = true;
  changed_.notify_one();
}

void EstimateHub::Leave(const EstimateOutbox* outbox) {
  const std::lock_guard lock(mutex_);
  members_.erase(outbox);
}

int EstimateHub::size() const {
  const std::lock_guard lock(mutex_);
  return static_cast<int>(members_.size());
}

void EstimateHub::Run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return has_work_; })) {
    has_work_ = false;
    DeliverRound(lock);
  }
}

void EstimateHub::DeliverRound(std::unique_lock<std::mutex>& lock) {
  const SharedPublication latest = latest_;
  const std::optional<Ending> ending = ending_;
  const auto now = std::chrono::steady_clock::now();
  std::set<std::chrono::nanoseconds> smoothings;
  std::vector<std::pair<std::shared_ptr<EstimateOutbox>, std::chrono::nanoseconds>> due;
  for (auto& [key, member] : members_) {
    if (member.smoothing.count() > 0) smoothings.insert(member.smoothing);
    if (std::exchange(member.seen, publications_) != publications_ && member.gate.Admits(now)) {
      due.emplace_back(member.outbox, member.smoothing);
    }
  }
  std::map<const EstimateOutbox*, Member> closing;
  if (ending) closing.swap(members_);
  lock.unlock();

  std::erase_if(feeds_, [&](const auto& feed) { return !smoothings.contains(feed.first); });
  for (const std::chrono::nanoseconds smoothing : smoothings) {
    Feed& feed = feeds_.try_emplace(smoothing, Feed{LightSmoother(smoothing)}).first->second;
    if (std::exchange(feed.source, latest) == latest) continue;
    feed.smoothed = std::make_shared<Publication>(feed.smoother.Smooth(latest->estimate()), latest->held());
  }
  for (const auto& [outbox, smoothing] : due) {
    outbox->Send(smoothing.count() > 0 ? feeds_.at(smoothing).smoothed : latest);
  }
  for (const auto& [key, member] : closing) member.outbox->Close(*ending);
  lock.lock();
}

}  // namespace gnomon
