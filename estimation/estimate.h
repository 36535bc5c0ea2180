#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "camera/frame.h"
#include "camera/rig.h"
#include "estimation/daylight/directions.h"
#include "estimation/daylight/light.h"
#include "estimation/daylight/sky.h"

namespace gnomon {

enum class LightStatus {
  kWaiting,   ///< No evidence yet; no light is given.
  kMeasured,  ///< From moving shadows, now.
  kTracked,   ///< From the still scene, whose albedos earlier shadows revealed.
  kOvercast,  ///< Shadows that should be there are not.
  kNight,     ///< The sun is below the horizon.
  kStale,     ///< The camera is lost, blinded or moving.
};

struct Warning {
  enum class Kind {
    kCameraLost,
    kCameraBlinded,
    kCameraMoving,
    kNoPlaceOrTime,        ///< North is the way the camera looks, unless the rig has a heading.
    kNoGround,             ///< No ground plane is in view, or known.
    kHeadingContradicted,  ///< The shadows fall another way than the rig's heading says.
    kClockContradicted,    ///< Their length or direction fits another time or longitude.
    kGroundInShade,        ///< No shadows, but a blue sky.
    kOverexposed,          ///< Much of the sunlit ground is clipped.
    kCalibrationDrifted,   ///< The rows of the two eyes no longer line up.
    kHeightContradicted,   ///< The baseline puts the camera at another height than the rig says.
    kCameraFrozen,         ///< Frames come, but they repeat one picture.
    kUncertain,            ///< The error bars are wide; the sentence names the largest doubt and its remedy.
    kGeometryGuessed,      ///< The lens, the pose or the sun's direction is little more than a usual one.
  };

  Kind kind;
  std::string sentence;
};

/// Factors of 1 or more. Nine times in ten the truth lies between the value divided and multiplied by them.
struct Uncertainty {
  float shadow = 1;    ///< Of the green `shadow`.
  float strength = 1;  ///< Of the irradiance of level ground.
};

/// Nine times in ten the truth lies within these of the value. They are 1 or 0 for what the rig states.
struct GeometryUncertainty {
  float focal_length = 1;  ///< A factor.
  float height = 1;        ///< A factor.
  float tilt_deg = 0;
  float sun_azimuth_deg = 0;  ///< Against the camera's heading.
  float sun_elevation_deg = 0;
};

/// The light in one frame. What is unknown is absent.
struct Estimate {
  std::int64_t frame = 0;
  Moment moment;
  LightStatus status = LightStatus::kWaiting;
  std::optional<float> confidence;              ///< 0..1.
  std::optional<std::chrono::nanoseconds> age;  ///< Since the last shadow measurement.
  std::optional<SkyAngles> sun_direction;
  std::optional<SunAndSky> light;
  std::optional<SkyShape> sky_shape;       ///< Given with `light`.
  std::optional<Rgb> ground_radiance;      ///< Mean of the open ground near the camera; given with `light`.
  std::optional<Rgb> shadow;               ///< Shaded over sunlit brightness on level ground, linear.
  std::optional<Uncertainty> uncertainty;  ///< Given with `shadow`.
  PartialPose pose;
  std::optional<double> focal_length_px;  ///< Only if it was solved.
  std::optional<GeometryUncertainty> geometry_uncertainty;
  std::vector<Warning> warnings;
};

}  // namespace gnomon
