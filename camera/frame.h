#pragma once

#include <chrono>
#include <cstdint>
#include <opencv2/core/mat.hpp>
#include <optional>

namespace gnomon {

using UtcTime = std::chrono::sys_time<std::chrono::nanoseconds>;

/// When something happened, on two clocks.
struct Moment {
  /// On a clock that never steps, from an arbitrary start. Every interval is measured on this one.
  std::chrono::nanoseconds elapsed{};
  /// On the calendar, where the source knows it. It only places the sun, and may step.
  std::optional<UtcTime> utc;
};

/// Disparity in 1/256 pixel, aligned with the left picture; 0 means none.
using DisparityMap = cv::Mat_<std::uint16_t>;
inline constexpr float kDisparityUnitsPerPixel = 256;

/// One rectified capture. Its pixels are shared, and nobody writes to them once it has been delivered.
struct Frame {
  std::int64_t index = 0;  ///< Counts from 0.
  Moment captured;
  cv::Mat3b left;          ///< Blue, green, red, encoded by the rig's response.
  cv::Mat3b right;         ///< Empty unless the source is a stereo pair.
  DisparityMap disparity;  ///< Empty for a single camera, and for a pair until it has been matched.
};

}  // namespace gnomon
