#include "tests/camera/fuzz/uvc_invariants.h"

#include <algorithm>

#include "camera/usb/uvc_payloads.h"

namespace gnomon {

bool DescriptorsKeepInvariants(uvc::Bytes bytes) {
  const std::optional<uvc::ControlInterface> control = uvc::ParseControlInterface(bytes);
  if (control && control->streaming_interfaces.empty()) return false;
  if (uvc::ParseProbe(bytes).has_value() != (bytes.size() >= 26)) return false;

  const std::optional<uvc::StreamingInterface> streaming = uvc::ParseStreamingInterface(bytes);
  if (!streaming) return true;
  return streaming->settings.size() <= bytes.size() &&
         std::ranges::all_of(streaming->settings, [&](const uvc::FrameSetting& setting) {
           const auto echo = uvc::ParseProbe(uvc::MakeProbe(control ? control->version : 0, setting));
           return setting.width > 0 && setting.height > 0 && setting.interval > 0 && echo &&
                  echo->format_index == setting.format_index && echo->frame_index == setting.frame_index;
         });
}

bool PayloadsKeepInvariants(uvc::Bytes bytes) {
  if (bytes.empty()) return true;
  const size_t max_frame_bytes = bytes[0];
  size_t received = 0;
  size_t delivered = 0;
  bool sizes_are_right = true;
  uvc::FrameAssembler assembler(
      max_frame_bytes,
      [&](uvc::Bytes frame, uvc::FrameAssembler::Time) {
        sizes_are_right = sizes_are_right && !frame.empty() && frame.size() <= max_frame_bytes;
        delivered += frame.size();
      },
      [] {});
  for (bytes = bytes.subspan(1); !bytes.empty();) {
    if (bytes[0] == UINT8_MAX) assembler.AddLoss();
    const uvc::Bytes next = bytes.subspan(1, std::min<size_t>(bytes[0], bytes.size() - 1));
    // A copy of its own, so that a sanitizer sees any read past its end.
    assembler.Add(std::vector(next.begin(), next.end()), {});
    received += next.size();
    bytes = bytes.subspan(1 + next.size());
  }
  return sizes_are_right && delivered <= received;
}

}  // namespace gnomon
