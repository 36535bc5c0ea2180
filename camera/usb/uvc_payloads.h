#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <vector>

#include "camera/usb/uvc_descriptors.h"

namespace gnomon::uvc {

/// Joins a stream's payloads into frames. A frame ends where the camera marks its end, or where the frame id
/// changes. It never holds more than `max_frame_bytes`, whatever comes.
class FrameAssembler {
 public:
  using Time = std::chrono::steady_clock::time_point;

  /// `on_frame` gets a frame and the time of its first payload; `on_garbled` is called for each that is lost.
  FrameAssembler(size_t max_frame_bytes, std::function<void(Bytes, Time)> on_frame,
                 std::function<void()> on_garbled);

  void Add(Bytes payload, Time arrived);

  /// A payload did not arrive whole.
  void AddLoss() { garbled_ = true; }

 private:
  void EndFrame();

  size_t max_frame_bytes_;
  std::function<void(Bytes, Time)> on_frame_;
  std::function<void()> on_garbled_;
  std::vector<std::uint8_t> frame_;
  Time started_;
  bool frame_id_ = false;
  bool garbled_ = false;
  bool overflowed_ = false;  // What is held is the tail of a frame that was too long, and has been counted.
};

}  // namespace gnomon::uvc
