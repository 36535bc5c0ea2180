#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>

#include "camera/source.h"

namespace gnomon {

/// Measures a camera's tone curve once, by a bracket, and keeps it over restarts. Trouble is logged and never
/// thrown: the curve can always be inferred.
class CurveKeeper {
 public:
  /// Loads the .cube file, if there is one.
  explicit CurveKeeper(std::optional<std::filesystem::path> file);

  /// The rig with the measured curve, unless it has one as good.
  Rig AppliedTo(Rig rig) const;

  /// Whether the curve is wanted, it is day, and the last try was long enough ago.
  bool IsDue(const Rig& rig, const Frame& frame) const;

  /// True if there is a new curve.
  bool Measure(FrameSource& camera, const Frame& latest, const std::stop_token& stop,
               const std::function<void()>& on_frame);

  /// True if there was a curve.
  bool Forget();

 private:
  std::optional<std::filesystem::path> file_;
  std::optional<Response> measured_;
  std::chrono::nanoseconds next_try_{};  // On the frames' clock.
  std::chrono::minutes pause_{1};
};

}  // namespace gnomon
