#include "estimation/daylight/sun_position.h"

#include <erfa.h>
#include <erfam.h>

#include "estimation/daylight/light.h"

namespace gnomon {
namespace {

constexpr double kUnixEpochJulianDate = 2440587.5;
/// Terrestrial minus universal time. An error of a minute moves the sun by 0.0007°.
constexpr double kDeltaTSeconds = 69.2;

/// Sæmundsson's formula, which holds until the disc has set.
double RefractionDeg(double true_elevation_deg) {
  constexpr double kRefractionAtHorizonDeg = 0.5667;
  constexpr double kAirDensityFactor = (1013.25 / 1010) * (283.0 / (273 + 12));
  if (true_elevation_deg < -(kSunAngularRadiusDeg + kRefractionAtHorizonDeg)) return 0;
  return kAirDensityFactor * 1.02 / 60 /
         std::tan(Radians(true_elevation_deg + 10.3 / (true_elevation_deg + 5.11)));
}

/// The sun as seen from the Earth's centre, in metres, in the frame that turns with the Earth.
Eigen::Vector3d SunInEarthFrame(double universal_days) {
  const double terrestrial_days = universal_days + kDeltaTSeconds / ERFA_DAYSEC;
  double about_sun[2][3];
  double about_barycentre[2][3];
  eraEpv00(kUnixEpochJulianDate, terrestrial_days, about_sun, about_barycentre);

  const Eigen::Vector3d to_sun_au = -Eigen::Vector3d(about_sun[0]);
  Eigen::Vector3d geometric = to_sun_au.normalized();
  Eigen::Vector3d velocity_over_c = Eigen::Vector3d(about_barycentre[1]) / ERFA_DC;
  Eigen::Vector3d apparent;
  eraAb(geometric.data(), velocity_over_c.data(), to_sun_au.norm(),
        std::sqrt(1 - velocity_over_c.squaredNorm()), apparent.data());

  double earth_from_celestial[3][3];
  eraC2t00b(kUnixEpochJulianDate, terrestrial_days, kUnixEpochJulianDate, universal_days, 0, 0,
            earth_from_celestial);
  Eigen::Vector3d direction;
  eraRxp(earth_from_celestial, apparent.data(), direction.data());
  return direction * to_sun_au.norm() * ERFA_DAU;
}

}  // namespace

SkyAngles SunPosition(double latitude_deg, double longitude_deg, double altitude_m,
                      std::chrono::sys_time<std::chrono::nanoseconds> time) {
  const double latitude = Radians(latitude_deg);
  const double longitude = Radians(longitude_deg);
  Eigen::Vector3d observer;
  eraGd2gc(ERFA_WGS84, longitude, latitude, altitude_m, observer.data());

  const double days = std::chrono::duration<double>(time.time_since_epoch()).count() / ERFA_DAYSEC;
  Eigen::Vector3d to_sun = SunInEarthFrame(days) - observer;
  double sun_longitude = 0;
  double declination = 0;
  eraC2s(to_sun.data(), &sun_longitude, &declination);

  double azimuth = 0;
  double elevation = 0;
  eraHd2ae(longitude - sun_longitude, declination, latitude, &azimuth, &elevation);
  return {Degrees(azimuth), Degrees(elevation) + RefractionDeg(Degrees(elevation))};
}

}  // namespace gnomon
