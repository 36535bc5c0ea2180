#pragma once

#include "camera/camera_model.h"
#include "camera/rig.h"
#include "gnomon/v1/frame.pb.h"

// The tone curve, glare and vignetting in messages. A curve that falls throws std::invalid_argument.

namespace gnomon {

void DescribeTone(const Rig& rig, v1::Rig& message);

/// A message with only `response` states that.
void ReadTone(const v1::Rig& message, Rig& rig);

/// Also makes the `response` of the frame's rig the nearest to the model's.
void DescribeCameraModel(const CameraModel& camera, v1::Frame& message);

/// That of a message without one is its rig's.
CameraModel CameraModelOf(const v1::Frame& message);

}  // namespace gnomon
