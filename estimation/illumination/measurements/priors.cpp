#include "estimation/illumination/measurements/priors.h"

#include "estimation/numbers.h"

namespace gnomon {

Measurement AlbedoGain(float gain_log, float deviation_log, Seconds correlation_time) {
  StateRows green = StateRows::Zero();
  green.row(1) = RowsOf(Quantity::kAlbedoGain).row(1);
  return {green, {0, gain_log, 0}, Rgb::Constant(deviation_log), correlation_time};
}

Measurement NeutralDaylight(const Rgb& sky_share, double sun_elevation_deg, float level_over_ground) {
  const double clearness = Ramp(sky_share[1], kFilter.clear_share, kFilter.clear_share / 2);
  const double short_of_high_deg =
      kFilter.high_sun_deg - clearness * std::clamp(sun_elevation_deg, 0.0, kFilter.high_sun_deg);
  const Rgb to_level_log = (sky_share + (1 - sky_share) * level_over_ground).log();
  const StateRows irradiance = RowsOf(Quantity::kIrradiance);
  return {irradiance.rowwise() - irradiance.row(1), to_level_log[1] - to_level_log,
          Rgb::Constant(kFilter.colour_deviation_log *
                        ToFloat(std::exp(short_of_high_deg / kFilter.colour_fade_deg))),
          kFilter.colour_memory};
}

Measurement NoSun() {
  return {RowsOf(Quantity::kSkyShare), Rgb::Zero(), Rgb::Constant(kFilter.sunless_deviation_log),
          kTiming.analysis_interval};
}

}  // namespace gnomon
