#pragma once

#include <string>

#include "estimation/estimate.h"
#include "gnomon/v1/estimate.pb.h"

namespace gnomon {

/// The estimate with all that follows from it: vectors, radiances, relative light and harmonics.
v1::Estimate ToMessage(const Estimate& estimate);
Estimate FromMessage(const v1::Estimate& message);

v1::Rgb ToMessage(const Rgb& colour);
Rgb FromMessage(const v1::Rgb& message);

v1::Direction DirectionToMessage(const Eigen::Vector3f& direction);
Eigen::Vector3f FromMessage(const v1::Direction& message);

v1::Pose ToMessage(const PartialPose& pose);
PartialPose FromMessage(const v1::Pose& message);

v1::SkyShape ToMessage(const SkyShape& shape);
SkyShape FromMessage(const v1::SkyShape& message);

google::protobuf::Duration ToMessage(std::chrono::nanoseconds duration);
std::chrono::nanoseconds FromMessage(const google::protobuf::Duration& message);

google::protobuf::Timestamp ToMessage(UtcTime time);
UtcTime FromMessage(const google::protobuf::Timestamp& message);

/// One line, by protobuf's own writer.
std::string ToJson(const google::protobuf::Message& message);

}  // namespace gnomon
