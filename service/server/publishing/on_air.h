#pragma once

#include <chrono>
#include <optional>

#include "estimation/estimate.h"

// Ways to keep the light calm during a broadcast. They run on the estimates' own clock.

namespace gnomon {

/// An exponential average of the light. Status, pose and the sun's direction stay those of each estimate.
class LightSmoother {
 public:
  explicit LightSmoother(std::chrono::nanoseconds time_constant) : time_constant_(time_constant) {}

  const Estimate& Smooth(const Estimate& estimate);

 private:
  std::chrono::nanoseconds time_constant_;
  std::optional<Estimate> average_;
};

/// An operator's freeze of the light and of the sun's direction.
class LightHold {
 public:
  /// Freezes the light that was last given out. False if there was none.
  bool Hold();

  /// Holds the light until there is a new one, for half a minute at most, and then fades to it. An operator's
  /// hold stays as it is.
  void Bridge();

  /// The fade begins with the next estimate.
  void Release(std::chrono::nanoseconds fade);

  /// Replaces the estimate's light while it is held or fading, and returns whether it did.
  bool Apply(Estimate& estimate);

 private:
  std::optional<Estimate> given_;
  std::optional<Estimate> held_;
  std::optional<std::chrono::nanoseconds> fade_;
  std::optional<std::chrono::nanoseconds> fade_start_;
  std::optional<std::chrono::nanoseconds> bridge_end_;
};

}  // namespace gnomon
