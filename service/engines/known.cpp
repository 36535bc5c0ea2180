#include "service/engines/known.h"

#include "service/server/estimate_message.h"

namespace gnomon {

std::string StatusName(LightStatus status) {
  Estimate estimate;
  estimate.status = status;
  return v1::Estimate::Status_Name(ToMessage(estimate).status());
}

std::optional<Environment> EnvironmentOf(const Estimate& estimate) {
  if (!estimate.light || !estimate.sun_direction) return std::nullopt;
  return Environment{*estimate.light, estimate.sky_shape.value_or(SkyShape{}), *estimate.sun_direction,
                     estimate.ground_radiance.value_or(Rgb::Zero())};
}

std::optional<Pose> WholePose(const PartialPose& pose) {
  if (!pose.heading_deg || !pose.pitch_deg || !pose.roll_deg || !pose.height_m) return std::nullopt;
  return Pose{*pose.heading_deg, *pose.pitch_deg, *pose.roll_deg, *pose.height_m};
}

}  // namespace gnomon
