#pragma once

#include <array>
#include <opencv2/core/mat.hpp>

#include "camera/camera_model.h"
#include "estimation/daylight/light.h"
#include "estimation/numbers.h"

namespace gnomon {

/// Levels at and above this may have been clipped in some frame, given noise and compression.
inline constexpr float kClippedLevel = 250;

inline Rgb LevelsOf(const cv::Vec3b& bgr) { return {ToFloat(bgr[2]), ToFloat(bgr[1]), ToFloat(bgr[0])}; }

/// Tables that undo a camera's response and glare. A level is a pixel value, 0..255, or more where it is only
/// predicted. Radiance is the linear light of a level, less the veil that glare lays over the picture.
///
/// Linear light is about proportional to a power of (level + offset): exactly for a gamma, and for sRGB and
/// BT.709 above their toes. A change of exposure therefore scales (level + offset), and whole pictures need
/// no decoding.
class ResponseTable {
 public:
  explicit ResponseTable(const Response& response);

  /// Lays a share `glare` of this picture's mean light over it.
  void SetGlare(float glare, const cv::Mat3b& picture);

  const Response& response() const { return response_; }
  const Rgb& veil() const { return veil_; }
  float offset() const { return offset_; }
  float exponent() const { return exponent_; }

  float Linear(float level) const { return linear_[Slot(level)]; }
  Rgb Unveiled(const Rgb& linear) const { return (linear - veil_).max(0); }
  Rgb Radiance(const Rgb& levels) const {
    return Unveiled({Linear(levels[0]), Linear(levels[1]), Linear(levels[2])});
  }
  /// The inverse of that.
  Rgb Levels(const Rgb& radiance) const;

  /// The logarithm of radiance, with a floor under black so that its noise stays finite.
  Rgb Log(const Rgb& levels) const {
    return {log_[Slot(levels[0])][0], log_[Slot(levels[1])][1], log_[Slot(levels[2])][2]};
  }

  Rgb Log(const cv::Vec3b& bgr) const {
    return {log_of_byte_[bgr[2]][0], log_of_byte_[bgr[1]][1], log_of_byte_[bgr[0]][2]};
  }

  /// The mean linear light of a whole picture, with its veil.
  Rgb MeanLight(const cv::Mat3b& picture) const;

  /// Mean radiance of a region.
  Rgb Mean(const cv::Mat3b& picture, cv::Rect region) const;

 private:
  static constexpr int kSlotsPerLevel = 8;
  static constexpr int kSlots = 400 * kSlotsPerLevel;

  static size_t Slot(float level) {
    return static_cast<size_t>(std::clamp(Nearest(level * kSlotsPerLevel), 0, kSlots - 1));
  }
  void TabulateLogarithms();

  Response response_;
  float offset_ = 0;
  float exponent_ = 1;
  Rgb veil_ = Rgb::Zero();
  Rgb tabulated_veil_ = Rgb::Zero();  ///< That in the logarithms, which may lag a little.
  std::array<float, 256> linear_of_byte_;
  std::array<Rgb, 256> log_of_byte_;
  std::array<float, kSlots> linear_{};
  std::array<Rgb, kSlots> log_;
};

}  // namespace gnomon
