#pragma once

#include <cstdint>
#include <opencv2/core/types.hpp>
#include <string>

namespace gnomon {

/// The largest picture, both eyes together where they share one. A phone's photo has up to 64 million pixels.
inline constexpr int kMaxPictureSide = 16384;
inline constexpr std::int64_t kMaxPicturePixels = 70'000'000;

/// Throws if a picture of this size is empty or past the limits. Call it before allocating one.
void CheckPictureSize(std::int64_t width, std::int64_t height);

/// "640x480"
std::string SizeText(cv::Size size);

}  // namespace gnomon
