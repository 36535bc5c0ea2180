#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "camera/frame.h"
#include "camera/rig.h"
#include "estimation/daylight/sun_position.h"

namespace gnomon {

/// A live camera's frames carry the present time, so its scene must be set where the sun now stands
/// as it does at the demo scene's start.
inline Site SiteOfMorning(UtcTime now) {
  const auto miss = [&](const Site& site) {
    const SkyAngles sun = SunPosition(site.latitude_deg, site.longitude_deg, 0, now);
    return std::hypot(sun.azimuth_deg - 111, sun.elevation_deg - 40);
  };
  Site best;
  for (const double step : {20.0, 4.0, 0.8, 0.16}) {
    std::vector<Site> grid;
    for (int north = -4; north <= 4; ++north) {
      for (int east = -9; east <= 9; ++east) {
        grid.push_back(
            {best.latitude_deg + step * north, std::remainder(best.longitude_deg + step * east, 360)});
      }
    }
    best = std::ranges::min(grid, {}, miss);
  }
  return best;
}

}  // namespace gnomon
