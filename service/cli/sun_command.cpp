#include "service/cli/sun_command.h"

#include <fmt/core.h>

#include "estimation/daylight/sun_position.h"
#include "gnomon/v1/estimate.pb.h"
#include "service/cli/program.h"
#include "service/server/estimate_message.h"

namespace gnomon {

void RunSun(const SunCommand& command) {
  const Site& site = command.site;
  const SkyAngles angles = SunPosition(site.latitude_deg, site.longitude_deg, site.altitude_m, command.time);
  v1::Sun sun;
  sun.set_azimuth(angles.azimuth_deg);
  sun.set_elevation(angles.elevation_deg);
  PrintLine(command.json ? ToJson(sun)
                         : fmt::format("azimuth {:.4f}°, elevation {:.4f}°", sun.azimuth(), sun.elevation()));
}

}  // namespace gnomon
