#include "camera/usb/uvc_payloads.h"

namespace gnomon::uvc {

FrameAssembler::FrameAssembler(size_t max_frame_bytes, std::function<void(Bytes, Time)> on_frame,
                               std::function<void()> on_garbled)
    : max_frame_bytes_(max_frame_bytes), on_frame_(std::move(on_frame)), on_garbled_(std::move(on_garbled)) {
  frame_.reserve(max_frame_bytes);
}

void FrameAssembler::Add(Bytes payload, Time arrived) {
  constexpr std::uint8_t kFrameIdBit = 0x01;
  constexpr std::uint8_t kEndOfFrameBit = 0x02;
  constexpr std::uint8_t kErrorBit = 0x40;
  if (payload.empty()) return;  // An isochronous stream idles with these.
  const size_t header_bytes = payload[0];
  // Some cameras send such packets between good ones. If it held data, the frame comes out short or
  // undecodable.
  if (header_bytes < 2 || header_bytes > payload.size()) return;
  const std::uint8_t flags = payload[1];
  const Bytes data = payload.subspan(header_bytes);

  const bool frame_id = (flags & kFrameIdBit) != 0;
  if (frame_id != frame_id_ && (!frame_.empty() || overflowed_)) EndFrame();
  frame_id_ = frame_id;
  if ((flags & kErrorBit) != 0 && (!frame_.empty() || !data.empty())) garbled_ = true;

  if (data.size() > max_frame_bytes_ - frame_.size()) {
    frame_.clear();
    overflowed_ = true;
    on_garbled_();
  } else if (!data.empty()) {
    if (frame_.empty()) started_ = arrived;
    frame_.insert(frame_.end(), data.begin(), data.end());
  }
  if ((flags & kEndOfFrameBit) != 0) EndFrame();
}

void FrameAssembler::EndFrame() {
  if (!overflowed_ && !frame_.empty()) {
    if (garbled_) {
      on_garbled_();
    } else {
      on_frame_(frame_, started_);
    }
  }
  frame_.clear();
  garbled_ = false;
  overflowed_ = false;
}

}  // namespace gnomon::uvc
