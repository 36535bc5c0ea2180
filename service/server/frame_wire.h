#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "estimation/estimator.h"

// A v1::Frame in protobuf's wire format, without copying its pixels. A parser merges messages that follow
// each other, so the pictures are encoded once for all subscribers, and each one's estimate is appended.

namespace gnomon {

namespace v1 {
class Estimate;
}

/// Bytes, and what keeps them alive.
struct WirePiece {
  std::string_view bytes;
  std::shared_ptr<const void> owner;
};

using WirePieces = std::vector<WirePiece>;

/// All of a frame message but its estimate.
WirePieces FrameOnWire(const Rig& rig, const Frame& frame, const SceneMaps& maps);

/// A frame message with nothing but its estimate.
WirePiece FrameEstimateOnWire(const v1::Estimate& estimate);

}  // namespace gnomon
