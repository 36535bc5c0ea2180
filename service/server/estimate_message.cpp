#include "service/server/estimate_message.h"

#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/time_util.h>

#include <algorithm>
#include <stdexcept>

#include "estimation/daylight/harmonics.h"

namespace gnomon {
namespace {

using google::protobuf::util::TimeUtil;

constexpr float kShadowCatcherGamma = 2.2F;

// Far below one level of any camera: there is no light to be relative to.
constexpr float kDarkestIrradiance = 1e-6F;

// The messages' enums follow ours, after their zero.
template <class Enum>
constexpr int OnWire(Enum value) {
  return static_cast<int>(value) + 1;
}
static_assert(OnWire(LightStatus::kWaiting) == v1::Estimate::WAITING);
static_assert(OnWire(LightStatus::kStale) == v1::Estimate::STALE);
static_assert(OnWire(Warning::Kind::kCameraLost) == v1::Warning::CAMERA_LOST);
static_assert(OnWire(Warning::Kind::kCalibrationDrifted) == v1::Warning::CALIBRATION_DRIFTED);
static_assert(OnWire(Warning::Kind::kHeightContradicted) == v1::Warning::HEIGHT_CONTRADICTED);
static_assert(OnWire(Warning::Kind::kCameraFrozen) == v1::Warning::CAMERA_FROZEN);
static_assert(OnWire(Warning::Kind::kUncertain) == v1::Warning::UNCERTAIN);
static_assert(OnWire(Warning::Kind::kGeometryGuessed) == v1::Warning::GEOMETRY_GUESSED);

float LuminanceOf(const Rgb& colour) { return (colour * Rgb(0.2126F, 0.7152F, 0.0722F)).sum(); }

void DescribeSunDirection(const SkyAngles& angles, const PartialPose& pose, v1::Sun& sun) {
  sun.set_azimuth(angles.azimuth_deg);
  sun.set_elevation(angles.elevation_deg);
  const Eigen::Vector3f sun_in_world = DirectionInWorld(angles);
  *sun.mutable_direction_in_world() = DirectionToMessage(sun_in_world);
  if (!pose.heading_deg || !pose.pitch_deg || !pose.roll_deg) return;
  const Eigen::Matrix3f world_from_camera =
      WorldFromCamera({*pose.heading_deg, *pose.pitch_deg, *pose.roll_deg});
  *sun.mutable_direction_in_camera() = DirectionToMessage(world_from_camera.transpose() * sun_in_world);
}

void DescribeLight(const Estimate& estimate, const SunAndSky& light, v1::Estimate& message) {
  *message.mutable_sun()->mutable_irradiance() = ToMessage(light.sun);
  *message.mutable_sun()->mutable_radiance() = ToMessage(SunRadiance(light.sun));
  *message.mutable_sky()->mutable_irradiance() = ToMessage(light.sky);
  *message.mutable_sky()->mutable_radiance() = ToMessage(Rgb(light.sky / kPi));
  if (estimate.sky_shape) *message.mutable_sky()->mutable_shape() = ToMessage(*estimate.sky_shape);
  if (estimate.ground_radiance) {
    *message.mutable_ground()->mutable_radiance() = ToMessage(*estimate.ground_radiance);
  }
  if (!estimate.sun_direction) return;

  const Eigen::Vector3f sun_in_world = DirectionInWorld(*estimate.sun_direction);
  if (estimate.ground_radiance) {
    for (const Rgb& coefficient : AmbientHarmonics(light.sky, estimate.sky_shape.value_or(SkyShape()),
                                                   sun_in_world, *estimate.ground_radiance)) {
      *message.add_harmonics() = ToMessage(coefficient);
    }
  }
  const float unit = LuminanceOf(light.OnLevelGround(sun_in_world.z()));
  if (unit < kDarkestIrradiance) return;
  v1::RelativeLight& relative = *message.mutable_relative();
  relative.set_unit(unit);
  *relative.mutable_sun() = ToMessage(Rgb(light.sun / unit));
  *relative.mutable_sky() = ToMessage(Rgb(light.sky / unit));
  if (estimate.ground_radiance) *relative.mutable_ground() = ToMessage(Rgb(*estimate.ground_radiance / unit));
}

}  // namespace

v1::Estimate ToMessage(const Estimate& estimate) {
  v1::Estimate message;
  message.set_frame(estimate.frame);
  *message.mutable_elapsed() = ToMessage(estimate.moment.elapsed);
  if (estimate.moment.utc) *message.mutable_time() = ToMessage(*estimate.moment.utc);
  message.set_status(static_cast<v1::Estimate::Status>(OnWire(estimate.status)));
  if (estimate.confidence) message.set_confidence(*estimate.confidence);
  if (estimate.uncertainty) {
    message.mutable_uncertainty()->set_shadow(estimate.uncertainty->shadow);
    message.mutable_uncertainty()->set_strength(estimate.uncertainty->strength);
  }
  if (estimate.age) *message.mutable_age() = ToMessage(*estimate.age);
  if (estimate.sun_direction) {
    DescribeSunDirection(*estimate.sun_direction, estimate.pose, *message.mutable_sun());
  }
  if (estimate.light) DescribeLight(estimate, *estimate.light, message);
  if (estimate.shadow) {
    *message.mutable_shadow() = ToMessage(*estimate.shadow);
    *message.mutable_shadow_encoded() = ToMessage(Rgb(estimate.shadow->pow(1 / kShadowCatcherGamma)));
  }
  if (v1::Pose pose = ToMessage(estimate.pose); pose.ByteSizeLong() > 0)
    *message.mutable_pose() = std::move(pose);
  if (estimate.focal_length_px) message.set_focal_length(*estimate.focal_length_px);
  if (const std::optional<GeometryUncertainty>& doubt = estimate.geometry_uncertainty) {
    v1::GeometryUncertainty& bars = *message.mutable_geometry_uncertainty();
    bars.set_focal_length(doubt->focal_length);
    bars.set_height(doubt->height);
    bars.set_tilt(doubt->tilt_deg);
    bars.set_sun_azimuth(doubt->sun_azimuth_deg);
    bars.set_sun_elevation(doubt->sun_elevation_deg);
  }
  for (const Warning& warning : estimate.warnings) {
    v1::Warning& added = *message.add_warnings();
    added.set_kind(static_cast<v1::Warning::Kind>(OnWire(warning.kind)));
    added.set_sentence(warning.sentence);
  }
  return message;
}

Estimate FromMessage(const v1::Estimate& message) {
  Estimate estimate;
  estimate.frame = message.frame();
  estimate.moment.elapsed = FromMessage(message.elapsed());
  if (message.has_time()) estimate.moment.utc = FromMessage(message.time());
  estimate.status = static_cast<LightStatus>(std::max(message.status() - 1, 0));
  if (message.has_confidence()) estimate.confidence = message.confidence();
  if (message.has_uncertainty())
    estimate.uncertainty = {message.uncertainty().shadow(), message.uncertainty().strength()};
  if (message.has_age()) estimate.age = FromMessage(message.age());
  if (message.sun().has_azimuth())
    estimate.sun_direction = {message.sun().azimuth(), message.sun().elevation()};
  if (message.sky().has_irradiance()) {
    estimate.light = {FromMessage(message.sun().irradiance()), FromMessage(message.sky().irradiance())};
  }
  if (message.sky().has_shape()) estimate.sky_shape = FromMessage(message.sky().shape());
  if (message.has_ground()) estimate.ground_radiance = FromMessage(message.ground().radiance());
  if (message.has_shadow()) estimate.shadow = FromMessage(message.shadow());
  estimate.pose = FromMessage(message.pose());
  if (message.has_focal_length()) estimate.focal_length_px = message.focal_length();
  if (message.has_geometry_uncertainty()) {
    const v1::GeometryUncertainty& bars = message.geometry_uncertainty();
    estimate.geometry_uncertainty = {bars.focal_length(), bars.height(), bars.tilt(), bars.sun_azimuth(),
                                     bars.sun_elevation()};
  }
  for (const v1::Warning& warning : message.warnings()) {
    estimate.warnings.push_back({static_cast<Warning::Kind>(warning.kind() - 1), warning.sentence()});
  }
  return estimate;
}

v1::Rgb ToMessage(const Rgb& colour) {
  v1::Rgb message;
  message.set_r(colour[0]);
  message.set_g(colour[1]);
  message.set_b(colour[2]);
  return message;
}

Rgb FromMessage(const v1::Rgb& message) { return {message.r(), message.g(), message.b()}; }

v1::Direction DirectionToMessage(const Eigen::Vector3f& direction) {
  v1::Direction message;
  message.set_x(direction.x());
  message.set_y(direction.y());
  message.set_z(direction.z());
  return message;
}

Eigen::Vector3f FromMessage(const v1::Direction& message) { return {message.x(), message.y(), message.z()}; }

v1::Pose ToMessage(const PartialPose& pose) {
  v1::Pose message;
  if (pose.heading_deg) message.set_heading(*pose.heading_deg);
  if (pose.pitch_deg) message.set_pitch(*pose.pitch_deg);
  if (pose.roll_deg) message.set_roll(*pose.roll_deg);
  if (pose.height_m) message.set_height(*pose.height_m);
  return message;
}

PartialPose FromMessage(const v1::Pose& message) {
  PartialPose pose;
  if (message.has_heading()) pose.heading_deg = message.heading();
  if (message.has_pitch()) pose.pitch_deg = message.pitch();
  if (message.has_roll()) pose.roll_deg = message.roll();
  if (message.has_height()) pose.height_m = message.height();
  return pose;
}

static_assert(sizeof(SkyShape) == 3 * sizeof(Rgb), "A new glow needs its field, and its line in on_air.cpp.");

v1::SkyShape ToMessage(const SkyShape& shape) {
  v1::SkyShape message;
  *message.mutable_aureole() = ToMessage(shape.aureole);
  *message.mutable_horizon() = ToMessage(shape.horizon);
  *message.mutable_corona() = ToMessage(shape.corona);
  return message;
}

SkyShape FromMessage(const v1::SkyShape& message) {
  return {.aureole = FromMessage(message.aureole()),
          .horizon = FromMessage(message.horizon()),
          .corona = FromMessage(message.corona())};
}

google::protobuf::Duration ToMessage(std::chrono::nanoseconds duration) {
  return TimeUtil::NanosecondsToDuration(duration.count());
}

std::chrono::nanoseconds FromMessage(const google::protobuf::Duration& message) {
  return std::chrono::nanoseconds(TimeUtil::DurationToNanoseconds(message));
}

google::protobuf::Timestamp ToMessage(UtcTime time) {
  return TimeUtil::NanosecondsToTimestamp(time.time_since_epoch().count());
}

UtcTime FromMessage(const google::protobuf::Timestamp& message) {
  return UtcTime(std::chrono::nanoseconds(TimeUtil::TimestampToNanoseconds(message)));
}

std::string ToJson(const google::protobuf::Message& message) {
  std::string json;
  const auto status = google::protobuf::util::MessageToJsonString(message, &json);
  if (!status.ok()) throw std::runtime_error("cannot write JSON: " + status.ToString());
  return json;
}

}  // namespace gnomon
