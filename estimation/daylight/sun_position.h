#pragma once

#include <chrono>

#include "estimation/daylight/directions.h"

namespace gnomon {

/// Where the sun's centre appears, with refraction for 1013.25 hPa and 12 °C.
SkyAngles SunPosition(double latitude_deg, double longitude_deg, double altitude_m,
                      std::chrono::sys_time<std::chrono::nanoseconds> time);

}  // namespace gnomon
