#pragma once

#include <map>
#include <optional>
#include <set>

#include "estimation/estimate.h"

namespace gnomon {

/// Logs each change of status and each new warning, but the same one at most once a minute.
class EstimateLog {
 public:
  void Note(const Estimate& estimate);

 private:
  std::optional<LightStatus> logged_status_;
  std::map<LightStatus, std::chrono::nanoseconds> status_times_;
  std::set<Warning::Kind> logged_warnings_;
  std::map<Warning::Kind, std::chrono::nanoseconds> warning_times_;
};

}  // namespace gnomon
