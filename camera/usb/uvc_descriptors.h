#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

// The structures of the USB Video Class, versions 1.0 to 1.5. A device may send anything: what is cut short
// or makes no sense is skipped.

namespace gnomon::uvc {

using Bytes = std::span<const std::uint8_t>;

/// The little-endian number at `offset`, or 0 where `bytes` is too short.
std::uint32_t Field(Bytes bytes, size_t offset, size_t size);
void SetField(std::span<std::uint8_t> bytes, size_t offset, size_t size, std::uint32_t value);

struct ControlInterface {
  int version = 0;                        ///< 0x0100, 0x0110 or 0x0150.
  std::vector<int> streaming_interfaces;  ///< Their numbers.
  int camera_terminal = 0;                ///< The id of what holds the exposure controls; 0 if none.
  int processing_unit = 0;                ///< The same for gain and white balance.
};

/// From the class-specific descriptors that follow the interface's own.
std::optional<ControlInterface> ParseControlInterface(Bytes descriptors);

struct FrameSetting {
  bool is_mjpeg = false;  ///< Otherwise YUYV.
  int width = 0;
  int height = 0;
  std::uint8_t format_index = 0;
  std::uint8_t frame_index = 0;
  std::uint32_t interval = 0;  ///< Between frames, in 100 ns; never 0.
  bool bt709 = false;          ///< The colour matrix, which otherwise is BT.601's.
  std::uint8_t transfer = 0;   ///< bTransferCharacteristics; 0 if it is not stated.
};

struct StreamingInterface {
  std::uint8_t endpoint = 0;
  std::vector<FrameSetting> settings;
};

std::optional<StreamingInterface> ParseStreamingInterface(Bytes descriptors);

/// The block by which host and camera agree on a stream (probe and commit), asking for `setting`.
std::vector<std::uint8_t> MakeProbe(int version, const FrameSetting& setting);

struct ProbeAnswer {
  std::uint8_t format_index = 0;
  std::uint8_t frame_index = 0;
  std::uint32_t max_payload_bytes = 0;
};

std::optional<ProbeAnswer> ParseProbe(Bytes block);

}  // namespace gnomon::uvc
