#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "estimation/options.h"

namespace gnomon {

template <typename Number>
constexpr float ToFloat(Number number) {
  return static_cast<float>(number);
}

/// Rounds to the nearest whole number; quicker than std::lround, for values from -0.5 up.
constexpr int Nearest(float value) {
  // NOLINTNEXTLINE(bugprone-incorrect-roundings)
  return static_cast<int>(value + 0.5F);
}

constexpr float Square(float value) { return value * value; }

/// The value below which `share` of the values lie. Reorders them; there must be at least one.
inline float Quantile(std::span<float> values, float share) {
  const auto place = values.begin() + Nearest(share * ToFloat(values.size() - 1));
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

inline float Median(std::span<float> values) { return Quantile(values, 0.5F); }

inline float HoursOf(Seconds interval) { return ToFloat(interval / std::chrono::hours(1)); }

/// The share of the way that an exponential average moves in one step.
inline float BlendFactor(Seconds step, Seconds time_constant) {
  return ToFloat(-std::expm1(-step / time_constant));
}

/// How long a pass over a scene of this age may take: it changes quickly while its first movers uncover it.
inline Seconds SweepAt(Seconds age, Seconds slowest) {
  return std::clamp(Seconds(std::pow(age / kTiming.age_of_one_second_sweeps, 2)), kTiming.quickest_sweep,
                    slowest);
}

/// Whether the first movers are still uncovering a scene of this age.
inline bool IsYoung(Seconds age) { return age < kTiming.age_of_one_second_sweeps * 0.7; }

/// 0 at `from`, 1 at `to`, straight between and level beyond.
constexpr float Ramp(float value, float from, float to) {
  return std::clamp((value - from) / (to - from), 0.0F, 1.0F);
}

}  // namespace gnomon
