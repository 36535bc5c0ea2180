#pragma once

#include "estimation/geometry/figure_tracks.h"

namespace gnomon {

/// The sun in the ground's frame under which a usual car, in each vehicle's place, has its shadow stick out
/// as the vehicle does. Only the azimuth is sought if `elevation_deg` is given. Nothing without such shadows.
std::optional<SkyAngles> SunByVehicles(std::span<const Track> tracks, const GroundCamera& view,
                                       std::optional<double> elevation_deg);

}  // namespace gnomon
