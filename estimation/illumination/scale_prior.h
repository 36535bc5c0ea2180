#pragma once

#include "estimation/daylight/light.h"

namespace gnomon {

/// Fixes the scale and colour of the light, which shadows cannot reveal: a factor on the tracker's
/// irradiance.
///
/// It is set once, so that it does not flicker and lets a cloud turn the light blue. It is renewed quickly
/// while the sun climbs above the height at which it was set, and otherwise over days.
class ScalePrior {
 public:
  /// Takes a factor at once. `sun_deg` is the elevation of a clear sun, or 0 without one.
  void Set(const Rgb& factor, float sun_deg);

  /// Moves towards a factor found under a clear sun. `step_s` is on the calendar.
  void Renew(const Rgb& factor, float sun_deg, float step_s);

  /// Moves towards a factor found from a patch of known albedo.
  void Measure(const Rgb& factor, float step_s);

  const Rgb& factor() const { return factor_; }
  /// Whether a sun this high would renew it quickly.
  bool IsOutdatedBy(float sun_deg) const;

 private:
  Rgb factor_ = Rgb::Ones();
  float sun_deg_ = 0;
};

}  // namespace gnomon
