#pragma once

#include <cstdint>
#include <vector>

#include "tests/camera/support/emulated_camera.h"

// The descriptors of an emulated camera. Each mode has a format of its own, whose index is its place plus 1.

namespace gnomon {

using ByteList = std::vector<std::uint8_t>;

inline constexpr int kEmulatedCameraTerminal = 1;
inline constexpr int kEmulatedProcessingUnit = 2;

/// Of the alternate settings 1, 2 and 3 of an isochronous camera.
std::vector<int> IsochronousPacketSizes(const DeviceModel& model);

ByteList ControlDescriptors(const DeviceModel& model);
ByteList StreamingDescriptors(const DeviceModel& model);

/// Those of the device and its whole configuration, as sysfs has them.
ByteList DeviceDescriptors(const DeviceModel& model);

}  // namespace gnomon
