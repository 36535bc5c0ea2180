#pragma once

#include <algorithm>
#include <cmath>
#include <span>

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

/// The share of the way that an exponential average moves in one step.
inline float BlendFactor(float step_s, float time_constant_s) {
  return -std::expm1(-step_s / time_constant_s);
}

/// 0 at `from`, 1 at `to`, straight between and level beyond.
constexpr float Ramp(float value, float from, float to) {
  return std::clamp((value - from) / (to - from), 0.0F, 1.0F);
}

}  // namespace gnomon
