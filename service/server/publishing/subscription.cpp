#include "service/server/publishing/subscription.h"

#include <fmt/core.h>

#include <cmath>

#include "gnomon/v1/service.pb.h"

namespace gnomon {
namespace {

constexpr double kSlowestRateHz = 0.001;
constexpr double kLongestSmoothingS = 60;

// Subscribers with the same time constant share one average, so their number is kept finite.
using SmoothingSteps = std::chrono::duration<std::int64_t, std::deci>;

}  // namespace

TooManySubscribers::TooManySubscribers(int limit, const std::string& what_of, const std::string& setting)
    : std::runtime_error(fmt::format("the daemon already serves its limit of {} {} (its setting {})", limit,
                                     what_of, setting)) {}

Terms TermsOf(std::optional<double> max_rate_hz, double smoothing_s) {
  using Seconds = std::chrono::duration<double>;
  if (max_rate_hz && !(*max_rate_hz >= kSlowestRateHz)) {
    throw std::invalid_argument(
        fmt::format("max_rate is {:g}, but must be {} a second or more", *max_rate_hz, kSlowestRateHz));
  }
  if (!(smoothing_s >= 0 && smoothing_s <= kLongestSmoothingS)) {
    throw std::invalid_argument(
        fmt::format("smoothing is {:g} s, outside 0..{}", smoothing_s, kLongestSmoothingS));
  }
  return {.min_interval =
              std::chrono::round<std::chrono::nanoseconds>(Seconds(max_rate_hz ? 1 / *max_rate_hz : 0)),
          .smoothing = std::chrono::round<SmoothingSteps>(Seconds(smoothing_s))};
}

Terms TermsOf(const v1::Subscription& request) {
  return TermsOf(request.has_max_rate() ? std::optional<double>(request.max_rate()) : std::nullopt,
                 static_cast<double>(request.smoothing().seconds()) + 1e-9 * request.smoothing().nanos());
}

bool RateGate::Admits(std::chrono::steady_clock::time_point now) {
  if (interval_.count() == 0) return true;
  if (due_ && now < *due_) return false;
  due_ = std::max(due_.value_or(now) + interval_, now + interval_ / 2);
  return true;
}

}  // namespace gnomon
