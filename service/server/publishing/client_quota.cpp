#include "service/server/publishing/client_quota.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "service/server/publishing/subscription.h"

namespace gnomon {

struct ClientQuota::Counts {
  std::mutex mutex;
  int total = 0;
  std::map<std::string, int> by_client;
};

ClientQuota::ClientQuota(int limit, std::string what, std::string setting)
    : limit_(limit),
      what_(std::move(what)),
      setting_(std::move(setting)),
      counts_(std::make_shared<Counts>()) {}

ClientQuota::Place ClientQuota::Take(const std::string& client) const {
  const int share = std::max(1, limit_ * 3 / 4);
  {
    const std::lock_guard lock(counts_->mutex);
    if (counts_->total >= limit_) throw TooManySubscribers(limit_, what_, setting_);
    int& held = counts_->by_client[client];
    if (held >= share) throw TooManySubscribers(share, what_ + " for one client", setting_);
    ++held;
    ++counts_->total;
  }
  return {counts_.get(), [counts = counts_, client](void*) {
            const std::lock_guard lock(counts->mutex);
            --counts->total;
            if (--counts->by_client[client] == 0) counts->by_client.erase(client);
          }};
}

}  // namespace gnomon
