#pragma once

#include "estimation/geometry/figure_tracks.h"

namespace gnomon {

/// What the shadows of a single camera's movers say together.
struct SunByFigures {
  SkyAngles angles;     ///< In the ground's frame.
  SkyAngles deviation;  ///< If the camera is right.
  bool is_clear;        ///< Enough people's shadows agree on it to overturn a clock or a heading.
};

/// The sun under which people's shadows end where they do, and a usual car's would stick out as the vehicles'
/// do. Only the azimuth is sought if `elevation_deg` is given. Nothing without shadows.
std::optional<SunByFigures> FitSunToFigures(std::span<const Track> tracks, const GroundCamera& view,
                                            std::optional<double> elevation_deg);

}  // namespace gnomon
