#include "camera/usb/uvc_descriptors.h"

#include <algorithm>

namespace gnomon::uvc {
namespace {

constexpr std::uint8_t kClassSpecificInterface = 0x24;

enum ControlSubtype { kControlHeader = 1, kInputTerminal = 2, kProcessingUnit = 5 };
enum StreamingSubtype {
  kInputHeader = 1,
  kUncompressedFormat = 4,
  kUncompressedFrame = 5,
  kMjpegFormat = 6,
  kMjpegFrame = 7,
  kColorMatching = 13
};

constexpr size_t kShortestProbe = 26;

// Each has at least its length, type and subtype.
std::vector<Bytes> ClassDescriptors(Bytes bytes) {
  std::vector<Bytes> descriptors;
  while (bytes.size() >= 2 && bytes[0] >= 2 && bytes[0] <= bytes.size()) {
    if (bytes[0] >= 3 && bytes[1] == kClassSpecificInterface) descriptors.push_back(bytes.first(bytes[0]));
    bytes = bytes.subspan(bytes[0]);
  }
  return descriptors;
}

bool IsYuyvFormat(Bytes format) {
  constexpr std::uint32_t kYuy2 = 0x32595559;  // The letters "YUY2", with which its GUID starts.
  return Field(format, 5, 4) == kYuy2;
}

std::vector<std::uint32_t> FrameIntervals(Bytes frame) {
  constexpr size_t kCountAt = 25;
  constexpr size_t kListAt = 26;
  std::vector<std::uint32_t> intervals;
  const size_t count = Field(frame, kCountAt, 1);
  for (size_t i = 0; i < count; ++i) intervals.push_back(Field(frame, kListAt + 4 * i, 4));
  if (count == 0) {  // A continuous range: offer its ends and the default.
    intervals = {Field(frame, kListAt, 4), Field(frame, 21, 4), Field(frame, kListAt + 4, 4)};
  }
  std::erase(intervals, 0);
  intervals.erase(std::unique(intervals.begin(), intervals.end()), intervals.end());
  return intervals;
}

void AddFrame(Bytes frame, FrameSetting setting, std::vector<FrameSetting>& settings) {
  setting.frame_index = static_cast<std::uint8_t>(Field(frame, 3, 1));
  setting.width = static_cast<int>(Field(frame, 5, 2));
  setting.height = static_cast<int>(Field(frame, 7, 2));
  if (setting.width == 0 || setting.height == 0 || (!setting.is_mjpeg && setting.width % 2 != 0)) return;
  for (const std::uint32_t interval : FrameIntervals(frame)) {
    setting.interval = interval;
    settings.push_back(setting);
  }
}

}  // namespace

std::uint32_t Field(Bytes bytes, size_t offset, size_t size) {
  if (offset + size > bytes.size()) return 0;
  std::uint32_t value = 0;
  for (size_t i = 0; i < size; ++i) value |= std::uint32_t{bytes[offset + i]} << (8 * i);
  return value;
}

void SetField(std::span<std::uint8_t> bytes, size_t offset, size_t size, std::uint32_t value) {
  for (size_t i = 0; i < size; ++i) bytes[offset + i] = static_cast<std::uint8_t>(value >> (8 * i));
}

std::optional<ControlInterface> ParseControlInterface(Bytes descriptors) {
  constexpr std::uint32_t kCameraTerminalType = 0x0201;
  constexpr size_t kInterfaceListAt = 12;
  ControlInterface control;
  for (const Bytes descriptor : ClassDescriptors(descriptors)) {
    const auto id = static_cast<int>(Field(descriptor, 3, 1));
    if (descriptor[2] == kControlHeader && descriptor.size() > kInterfaceListAt) {
      control.version = static_cast<int>(Field(descriptor, 3, 2));
      const Bytes listed = descriptor.subspan(kInterfaceListAt);
      const size_t count = std::min<size_t>(listed.size(), descriptor[kInterfaceListAt - 1]);
      control.streaming_interfaces.assign(listed.data(), listed.data() + count);
    } else if (descriptor[2] == kInputTerminal && Field(descriptor, 4, 2) == kCameraTerminalType) {
      control.camera_terminal = id;
    } else if (descriptor[2] == kProcessingUnit) {
      control.processing_unit = id;
    }
  }
  if (control.streaming_interfaces.empty()) return std::nullopt;
  return control;
}

std::optional<StreamingInterface> ParseStreamingInterface(Bytes descriptors) {
  StreamingInterface streaming;
  FrameSetting format;  // That of the frames that follow. Its index is 0 unless it is one that we read.
  for (const Bytes descriptor : ClassDescriptors(descriptors)) {
    const int subtype = descriptor[2];
    if (subtype == kInputHeader) {
      streaming.endpoint = static_cast<std::uint8_t>(Field(descriptor, 6, 1));
    } else if (subtype == kMjpegFormat || subtype == kUncompressedFormat) {
      format.is_mjpeg = subtype == kMjpegFormat;
      const bool is_readable = format.is_mjpeg || IsYuyvFormat(descriptor);
      format.format_index = static_cast<std::uint8_t>(is_readable ? Field(descriptor, 3, 1) : 0);
    } else if (format.format_index != 0 && subtype == (format.is_mjpeg ? kMjpegFrame : kUncompressedFrame)) {
      AddFrame(descriptor, format, streaming.settings);
    } else if (subtype == kColorMatching) {  // It follows the frames of its format.
      constexpr std::uint32_t kBt709Matrix = 1;
      for (FrameSetting& setting : streaming.settings) {
        if (setting.format_index != format.format_index) continue;
        setting.transfer = static_cast<std::uint8_t>(Field(descriptor, 4, 1));
        setting.bt709 = Field(descriptor, 5, 1) == kBt709Matrix;
      }
      format.format_index = 0;
    }
  }
  constexpr std::uint8_t kTowardsHost = 0x80;
  if ((streaming.endpoint & kTowardsHost) == 0) return std::nullopt;
  return streaming;
}

std::vector<std::uint8_t> MakeProbe(int version, const FrameSetting& setting) {
  constexpr std::uint32_t kKeepInterval = 1;
  std::vector<std::uint8_t> block(version < 0x0110 ? kShortestProbe : version < 0x0150 ? 34 : 48);
  SetField(block, 0, 2, kKeepInterval);
  SetField(block, 2, 1, setting.format_index);
  SetField(block, 3, 1, setting.frame_index);
  SetField(block, 4, 4, setting.interval);
  return block;
}

std::optional<ProbeAnswer> ParseProbe(Bytes block) {
  if (block.size() < kShortestProbe) return std::nullopt;
  return ProbeAnswer{
      .format_index = block[2], .frame_index = block[3], .max_payload_bytes = Field(block, 22, 4)};
}

}  // namespace gnomon::uvc
