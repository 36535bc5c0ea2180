#pragma once

#include <array>
#include <opencv2/core/mat.hpp>

#include "camera/response.h"
#include "estimation/daylight/light.h"
#include "estimation/numbers.h"

namespace gnomon {

/// Levels at and above this may have been clipped in some frame, given noise and compression.
inline constexpr float kClippedLevel = 250;

inline Rgb LevelsOf(const cv::Vec3b& bgr) { return {ToFloat(bgr[2]), ToFloat(bgr[1]), ToFloat(bgr[0])}; }

/// Tables for a camera's response. A level is a pixel value, 0..255, or more where it is only predicted.
///
/// Linear light is proportional to a power of (level + offset): exactly for a gamma, and for sRGB above
/// level 10. A change of exposure therefore scales (level + offset), and whole pictures need no decoding.
class ResponseTable {
 public:
  explicit ResponseTable(const Response& response);

  float offset() const { return offset_; }
  float exponent() const { return exponent_; }

  float Linear(float level) const { return linear_[Slot(level)]; }
  Rgb Linear(const Rgb& levels) const { return {Linear(levels[0]), Linear(levels[1]), Linear(levels[2])}; }

  /// The logarithm of linear light, with a floor under black so that its noise stays finite.
  Rgb Log(const Rgb& levels) const {
    return {log_[Slot(levels[0])], log_[Slot(levels[1])], log_[Slot(levels[2])]};
  }

  Rgb Log(const cv::Vec3b& bgr) const {
    return {log_of_byte_[bgr[2]], log_of_byte_[bgr[1]], log_of_byte_[bgr[0]]};
  }

  /// Mean linear light of a region.
  Rgb Mean(const cv::Mat3b& picture, cv::Rect region) const;

 private:
  static constexpr int kSlotsPerLevel = 8;
  static constexpr int kSlots = 400 * kSlotsPerLevel;

  static size_t Slot(float level) {
    return static_cast<size_t>(std::clamp(Nearest(level * kSlotsPerLevel), 0, kSlots - 1));
  }

  float offset_;
  float exponent_;
  std::array<float, 256> linear_of_byte_;
  std::array<float, 256> log_of_byte_{};
  std::array<float, kSlots> linear_{};
  std::array<float, kSlots> log_{};
};

}  // namespace gnomon
