#include "estimation/daylight/directions.h"

#include <Eigen/Geometry>

#include "estimation/daylight/light.h"

namespace gnomon {

Eigen::Vector3f DirectionInWorld(const SkyAngles& angles) {
  const double azimuth = Radians(angles.azimuth_deg);
  const double elevation = Radians(angles.elevation_deg);
  const double level = std::cos(elevation);
  return Eigen::Vector3d(std::sin(azimuth) * level, std::cos(azimuth) * level, std::sin(elevation))
      .cast<float>();
}

SkyAngles AnglesOf(const Eigen::Vector3f& direction_in_world) {
  const Eigen::Vector3d d = direction_in_world.cast<double>();
  return {WrapAzimuth(Degrees(std::atan2(d.x(), d.y()))), Degrees(std::atan2(d.z(), d.head<2>().norm()))};
}

Eigen::Matrix3f WorldFromCamera(const Pose& pose) {
  const Eigen::Vector3f forward = DirectionInWorld({pose.heading_deg, pose.pitch_deg});
  const Eigen::Vector3f level_right = DirectionInWorld({pose.heading_deg + 90, 0});
  const Eigen::Vector3f right =
      Eigen::AngleAxisf(static_cast<float>(Radians(pose.roll_deg)), forward) * level_right;
  Eigen::Matrix3f world_from_camera;
  world_from_camera << right, forward.cross(right), forward;
  return world_from_camera;
}

double TurnBetween(double a_deg, double b_deg) { return std::remainder(a_deg - b_deg, 360.0); }

double WrapAzimuth(double degrees) { return std::fmod(std::fmod(degrees, 360.0) + 360, 360.0); }

}  // namespace gnomon
