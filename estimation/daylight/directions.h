#pragma once

#include <Eigen/Core>

// The world is east, north, up, in metres, with its origin on the ground under the left camera.
// The camera is x right, y down, z forward.

namespace gnomon {

struct SkyAngles {
  double azimuth_deg = 0;    ///< Clockwise from true north, 0..360.
  double elevation_deg = 0;  ///< Above the horizon.
};

struct Pose {
  double heading_deg = 0;  ///< Clockwise from true north.
  double pitch_deg = 0;    ///< Positive upwards.
  double roll_deg = 0;     ///< Positive when the camera's right side drops.
  double height_m = 0;     ///< The camera stands at (0, 0, height).
};

Eigen::Vector3f DirectionInWorld(const SkyAngles& angles);
SkyAngles AnglesOf(const Eigen::Vector3f& direction_in_world);

/// The rotation that takes a direction in the camera's frame to the world's.
Eigen::Matrix3f WorldFromCamera(const Pose& pose);

/// `a - b` the short way round, in -180..180.
double TurnBetween(double a_deg, double b_deg);

/// The same direction, in 0..360.
double WrapAzimuth(double degrees);

}  // namespace gnomon
