#pragma once

#include <memory>
#include <string>

namespace gnomon {

/// A limited number of places, of which no one client gets more than three quarters, but at least one. Any
/// thread may use it.
class ClientQuota {
 public:
  /// Is free again once its last copy has gone, even after the quota.
  using Place = std::shared_ptr<void>;

  /// `what` and `setting` name the places and their limit in an error.
  ClientQuota(int limit, std::string what, std::string setting);

  /// Throws TooManySubscribers.
  Place Take(const std::string& client) const;

 private:
  struct Counts;

  int limit_;
  std::string what_;
  std::string setting_;
  std::shared_ptr<Counts> counts_;
};

}  // namespace gnomon
