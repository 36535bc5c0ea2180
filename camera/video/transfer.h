#pragma once

#include <algorithm>
#include <cmath>
#include <opencv2/core/matx.hpp>

#include "camera/response.h"

// The signals of HDR video (ITU-R BT.2100), and the working picture that stands for them in a Frame, each
// both ways. Signals run from 0 to 1. Light is linear, and 1 is diffuse white (203 cd/m², ITU-R BT.2408).
//
//     light  = LightOfHdr(transfer, signal)       (red, green and blue; light has BT.709's primaries)
//     level  = 255 * WorkingOfLight(light)        (by channel)
//     signal = HdrOfLight(transfer, light)

namespace gnomon {

/// For linear red, green and blue (ITU-R BT.2087).
inline const cv::Matx33f kBt2020FromBt709(0.627404F, 0.329283F, 0.043313F,  //
                                          0.069097F, 0.919540F, 0.011362F,  //
                                          0.016391F, 0.088013F, 0.895595F);
inline const cv::Matx33f kBt709FromBt2020(1.660491F, -0.587641F, -0.072850F,  //
                                          -0.124550F, 1.132900F, -0.008349F,  //
                                          -0.018151F, -0.100579F, 1.118730F);

/// A tone curve as a stream's tags or a rig name it.
enum class Transfer {
  kUnstated,
  kSrgb,
  kBt709,
  kGamma22,
  kGamma28,
  kLinear,
  kHlg,       ///< With the system gamma of a 1000 cd/m² display, so that it has the light of its PQ copy.
  kHlgScene,  ///< Without: the camera's curve alone.
  kPq,
};

inline bool IsHdr(Transfer transfer) { return transfer >= Transfer::kHlg; }

namespace bt2100 {

inline constexpr float kWhiteNits = 203;
inline constexpr float kHlgA = 0.17883277F;
inline constexpr float kHlgB = 1 - 4 * kHlgA;
inline constexpr float kHlgC = 0.55991073F;
inline constexpr float kHlgWhite = 0.264963F;  ///< The camera's light at a signal of 75 %.
inline constexpr float kHlgSystemGamma = 1.2F;
inline constexpr float kPqPeakNits = 10'000;
inline constexpr float kPqM1 = 2610.0F / 16384;
inline constexpr float kPqM2 = 2523.0F / 32;
inline constexpr float kPqC1 = 3424.0F / 4096;
inline constexpr float kPqC2 = 2413.0F / 128;
inline constexpr float kPqC3 = 2392.0F / 128;

/// One channel's curve alone.
inline float Decode(Transfer transfer, float signal) {
  if (transfer == Transfer::kPq) {
    const float root = std::pow(signal, 1 / kPqM2);
    return kPqPeakNits / kWhiteNits *
           std::pow(std::max(root - kPqC1, 0.0F) / (kPqC2 - kPqC3 * root), 1 / kPqM1);
  }
  return (signal <= 0.5F ? signal * signal / 3 : (std::exp((signal - kHlgC) / kHlgA) + kHlgB) / 12) /
         kHlgWhite;
}

inline float Encode(Transfer transfer, float light) {
  const float share =
      std::clamp(light * (transfer == Transfer::kPq ? kWhiteNits / kPqPeakNits : kHlgWhite), 0.0F, 1.0F);
  if (transfer == Transfer::kPq) {
    const float power = std::pow(share, kPqM1);
    return std::pow((kPqC1 + kPqC2 * power) / (1 + kPqC3 * power), kPqM2);
  }
  return share <= 1.0F / 12 ? std::sqrt(3 * share) : kHlgA * std::log(12 * share - kHlgB) + kHlgC;
}

inline float Luminance(const cv::Vec3f& rgb) { return rgb.dot({0.2627F, 0.6780F, 0.0593F}); }

/// Raises the luminance to a power, and keeps the colour.
inline cv::Vec3f WithGamma(const cv::Vec3f& rgb, float gamma) {
  return rgb * std::pow(std::max(Luminance(rgb), 1e-9F), gamma - 1);
}

}  // namespace bt2100

inline cv::Vec3f LightOfHdr(Transfer transfer, cv::Vec3f signal) {
  for (float& value : signal.val) value = bt2100::Decode(transfer, value);
  return kBt709FromBt2020 *
         (transfer == Transfer::kHlg ? bt2100::WithGamma(signal, bt2100::kHlgSystemGamma) : signal);
}

inline cv::Vec3f HdrOfLight(Transfer transfer, const cv::Vec3f& light) {
  cv::Vec3f signal = kBt2020FromBt709 * light;
  if (transfer == Transfer::kHlg) signal = bt2100::WithGamma(signal, 1 / bt2100::kHlgSystemGamma);
  for (float& value : signal.val) value = bt2100::Encode(transfer, value);
  return signal;
}

/// The working picture is sRGB up to this light. Above it, a logarithmic shoulder of this width makes room
/// for five times diffuse white, which is all of HLG's range, in steps of at most 6 %.
inline constexpr float kWorkingKnee = 0.5F;
inline constexpr float kWorkingShoulder = 0.144F;

inline float WorkingOfLight(float light) {
  const float over = std::max(light - kWorkingKnee, 0.0F);
  return Response().Encode(light - over + kWorkingShoulder * std::log1p(over / kWorkingShoulder));
}

inline float LightOfWorking(float encoded) {
  const float shown = Response().Decode(encoded);
  const float over = std::max(shown - kWorkingKnee, 0.0F);
  return shown - over + kWorkingShoulder * std::expm1(over / kWorkingShoulder);
}

}  // namespace gnomon
