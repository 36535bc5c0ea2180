#include "service/server/publishing/frame_hub.h"

#include <algorithm>

#include "service/client/endpoint.h"

namespace gnomon {

bool FrameHub::Member::WantsFrame() const { return open_requests > 0 && under_way < kMaxOpenFrameRequests; }

FrameHub::FrameHub(Rig rig, int max_subscribers)
    : max_subscribers_(max_subscribers),
      rig_(std::move(rig)),
      thread_([this](const std::stop_token& stop) { Run(stop); }) {}

void FrameHub::ChangeRig(Rig rig) {
  const std::lock_guard lock(mutex_);
  rig_ = std::move(rig);
}

void FrameHub::Offer(const SharedPublication& publication,
                     const std::function<std::pair<Frame, SceneMaps>()>& make_pictures) {
  const auto now = std::chrono::steady_clock::now();
  std::vector<std::pair<std::shared_ptr<FrameOutbox>, SharedPublication>> takers;
  std::unique_lock lock(mutex_);
  for (auto& [key, member] : members_) {
    if (!member.smoother) continue;
    const Estimate& estimate = member.smoother->Smooth(publication->estimate());
    if (!member.WantsFrame() || !member.gate.Admits(now)) continue;
    --member.open_requests;
    ++member.under_way;
    takers.emplace_back(member.outbox, std::make_shared<Publication>(estimate, publication->held()));
  }
  if (takers.empty()) return;

  lock.unlock();
  std::pair<Frame, SceneMaps> made = make_pictures();
  lock.lock();
  jobs_.emplace_back([rig = rig_, made = std::move(made), takers = std::move(takers)] {
    const WirePieces pictures = FrameOnWire(rig, made.first, made.second);
    for (const auto& [outbox, light] : takers) {
      WirePieces pieces = pictures;
      pieces.push_back(FrameEstimateOnWire(light->message()));
      outbox->Send(std::move(pieces));
    }
  });
  changed_.notify_all();
}

bool FrameHub::WaitForRequest(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  return changed_.wait(lock, stop, [this] {
    return std::ranges::any_of(members_, [](const auto& member) { return member.second.WantsFrame(); });
  });
}

void FrameHub::End(const Ending& ending) {
  const std::lock_guard lock(mutex_);
  if (!ending_) ending_ = ending;
  for (auto& [key, member] : members_) CloseAfterQueue(std::move(member.outbox), *ending_);
  members_.clear();
}

void FrameHub::Join(const std::shared_ptr<FrameOutbox>& outbox) {
  const std::lock_guard lock(mutex_);
  if (std::ssize(members_) >= max_subscribers_) {
    throw TooManySubscribers(max_subscribers_, "frame subscribers", "limits.frame_subscribers");
  }
  if (ending_) {
    CloseAfterQueue(outbox, *ending_);
  } else {
    members_.emplace(outbox.get(), Member{outbox});
  }
}

void FrameHub::Leave(const FrameOutbox* outbox) {
  const std::lock_guard lock(mutex_);
  members_.erase(outbox);
}

void FrameHub::Request(const FrameOutbox* outbox, const Terms& terms) {
  Update(outbox, [&](Member& member) {
    ++member.open_requests;
    if (member.smoother) return;
    member.smoother.emplace(terms.smoothing);
    member.gate = RateGate(terms.min_interval);
  });
}

void FrameHub::EndRequests(const FrameOutbox* outbox) {
  Update(outbox, [](Member& member) { member.asks_no_more = true; });
}

void FrameHub::Sent(const FrameOutbox* outbox) {
  Update(outbox, [](Member& member) { --member.under_way; });
}

int FrameHub::size() const {
  const std::lock_guard lock(mutex_);
  return static_cast<int>(members_.size());
}

void FrameHub::Update(const FrameOutbox* outbox, const std::function<void(Member&)>& change) {
  const std::lock_guard lock(mutex_);
  const auto found = members_.find(outbox);
  if (found == members_.end()) return;
  Member& member = found->second;
  change(member);
  if (member.asks_no_more && member.open_requests == 0 && member.under_way == 0) {
    CloseAfterQueue(std::move(member.outbox), Ending());
    members_.erase(found);
  }
  changed_.notify_all();
}

void FrameHub::CloseAfterQueue(std::shared_ptr<FrameOutbox> outbox, const Ending& ending) {
  jobs_.emplace_back([outbox = std::move(outbox), ending] { outbox->Close(ending); });
  changed_.notify_all();
}

void FrameHub::Run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return !jobs_.empty(); })) {
    std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    std::exchange(job, nullptr)();
    lock.lock();
  }
}

}  // namespace gnomon
