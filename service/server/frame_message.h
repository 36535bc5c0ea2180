#pragma once

#include "gnomon/v1/frame.pb.h"
#include "service/server/snapshot.h"

// A message that contradicts itself throws std::invalid_argument.

namespace gnomon {

/// The format follows from the picture's type: BGR8, UINT8, UINT16 or FLOAT3.
v1::Image ImageToMessage(const cv::Mat& image);

/// The same without the pixels.
v1::Image ImageLayoutOf(const cv::Mat& image);

/// A copy of the pixels, of OpenCV's `type`, with RGB8 and RGB16 turned to BGR. An absent image gives an
/// empty one. `name` stands for it in errors.
cv::Mat ImageFromMessage(const v1::Image& message, int type, const cv::Size& size, const std::string& name);

v1::Intrinsics ToMessage(const Intrinsics& intrinsics);
Intrinsics FromMessage(const v1::Intrinsics& message);

v1::Rig ToMessage(const Rig& rig);
Rig FromMessage(const v1::Rig& message);
bool IsSameRig(const Rig& a, const Rig& b);

/// All of a frame message but its estimate.
v1::Frame ToMessage(const Rig& rig, const Frame& frame, const SceneMaps& maps);

/// The capture: picture, disparity, index and time.
Frame FromMessage(const v1::Frame& message);

v1::Inspection ToMessage(const Snapshot& snapshot);
Snapshot FromMessage(const v1::Inspection& message);

}  // namespace gnomon
