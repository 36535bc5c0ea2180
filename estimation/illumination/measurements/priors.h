#pragma once

#include "estimation/illumination/illumination_filter.h"

// What is assumed, since shadows give only ratios; and what their absence means.

namespace gnomon {

/// The ground's green albedo is `gain_log` from the stated one.
Measurement AlbedoGain(float gain_log, float deviation_log, Seconds correlation_time);

/// In the long run the ground has its stated albedo.
inline Measurement StatedAlbedo() { return AlbedoGain(0, kFilter.albedo_deviation_log, kFilter.drying); }

/// Daylight on level ground is neutral, the more surely the higher and clearer the sun. So the colour is set
/// at once, is renewed as the sun climbs, and lets a cloud turn the light blue. On a slope the sun gives
/// `level_over_ground` times as much to level ground as to this one. This is Madsen and Lal's eq. 12.
Measurement NeutralDaylight(const Rgb& sky_share, double sun_elevation_deg, float level_over_ground);

/// All light is the sky's.
Measurement NoSun();

}  // namespace gnomon
