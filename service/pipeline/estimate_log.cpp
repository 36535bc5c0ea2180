#include "service/pipeline/estimate_log.h"

#include <spdlog/spdlog.h>

#include <algorithm>

namespace gnomon {
namespace {

constexpr std::chrono::minutes kRepeatInterval{1};

const char* StatusSentence(LightStatus status) {
  switch (status) {
    case LightStatus::kWaiting:
      return "waiting for moving shadows";
    case LightStatus::kMeasured:
    case LightStatus::kTracked:
      return "the light is known";
    case LightStatus::kOvercast:
      return "the day is overcast";
    case LightStatus::kNight:
      return "it is night";
    case LightStatus::kStale:
      return "the light is stale";
  }
  return "";
}

template <class Key>
bool TakeTurn(std::map<Key, std::chrono::nanoseconds>& times, Key key, std::chrono::nanoseconds now) {
  const auto [time, is_first] = times.emplace(key, now);
  if (!is_first && std::chrono::abs(now - time->second) < kRepeatInterval) return false;
  time->second = now;
  return true;
}

}  // namespace

void EstimateLog::Note(const Estimate& estimate) {
  const std::chrono::nanoseconds now = estimate.moment.elapsed;
  // These two alternate with every passer-by.
  const LightStatus status =
      estimate.status == LightStatus::kTracked ? LightStatus::kMeasured : estimate.status;
  if (status != logged_status_ && TakeTurn(status_times_, status, now)) {
    spdlog::info("frame {}: {}", estimate.frame, StatusSentence(status));
    logged_status_ = status;
  }
  std::erase_if(logged_warnings_, [&](Warning::Kind kind) {
    return std::ranges::find(estimate.warnings, kind, &Warning::kind) == estimate.warnings.end();
  });
  for (const Warning& warning : estimate.warnings) {
    if (logged_warnings_.contains(warning.kind) || !TakeTurn(warning_times_, warning.kind, now)) continue;
    spdlog::warn("frame {}: {}", estimate.frame, warning.sentence);
    logged_warnings_.insert(warning.kind);
  }
}

}  // namespace gnomon
