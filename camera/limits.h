#pragma once

#include <cstdint>
#include <opencv2/core/types.hpp>
#include <string>

namespace gnomon {

/// The largest picture, both eyes together where they share one. An 8K frame has 33 million pixels.
inline constexpr int kMaxPictureSide = 16384;
inline constexpr std::int64_t kMaxPicturePixels = 40'000'000;

/// Frames a second: from one picture a day to a high-speed camera.
inline constexpr double kMinFps = 1e-5;
inline constexpr double kMaxFps = 1000;

/// On a source's own clock: over a century, and safely short of the 9.2e9 at which nanoseconds overflow.
inline constexpr double kMaxElapsedSeconds = 4e9;

/// In pixels. Less is most likely in millimetres.
inline constexpr double kMinFocalLength = 20;
inline constexpr double kMaxFocalLength = 1e6;

/// In metres. More is most likely in centimetres or millimetres.
inline constexpr double kMinBaseline = 0.005;
inline constexpr double kMaxBaseline = 4;

/// Throws if a picture of this size is empty or past the limits. Call it before allocating one.
void CheckPictureSize(std::int64_t width, std::int64_t height);

/// "640x480"
std::string SizeText(cv::Size size);

}  // namespace gnomon
