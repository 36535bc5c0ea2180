#pragma once

#include <filesystem>
#include <functional>
#include <opencv2/core/mat.hpp>
#include <string>
#include <string_view>

#include "base/file.h"
#include "base/picture_size.h"

// PNG and JPEG pictures, without the hundred libraries that OpenCV's imgcodecs loads at start-up. Colour is
// blue, green, red. Damaged, truncated or oversized input throws std::runtime_error with the cause.

namespace gnomon {

inline constexpr std::size_t kMaxPictureFileBytes = 512 * kMebibyte;

/// Is given a picture's width and height before its pixels are allocated, and throws to refuse it.
using SizeCheck = std::function<void(std::int64_t width, std::int64_t height)>;

/// Any PNG or JPEG, as 8-bit colour. The values are the file's: no colour profile is applied.
cv::Mat3b DecodePicture(std::string_view bytes, const SizeCheck& check_size = CheckPictureSize);
cv::Mat3b ReadPicture(const std::filesystem::path& file);

/// Red, green, blue and opacity. It also reads the TGA, BMP, GIF and PSD files that come with models.
cv::Mat4b DecodeTexture(std::string_view bytes, const SizeCheck& check_size);

/// A 16-bit grey PNG.
cv::Mat1w DecodeDisparity(std::string_view bytes);
cv::Mat1w ReadDisparity(const std::filesystem::path& file);

/// Takes grey, or colour with or without alpha, of 8 or 16 bits.
std::string EncodePng(const cv::Mat& picture);

/// The same without compression: about twice the bytes, in a tenth of the time.
std::string EncodeUncompressedPng(const cv::Mat& picture);

/// Takes 8-bit grey or colour; `quality` is 1..100.
std::string EncodeJpeg(const cv::Mat& picture, int quality = 95);

/// As PNG or JPEG, by the file's extension, and atomically.
void WritePicture(const std::filesystem::path& file, const cv::Mat& picture);

/// Whether the name ends in .png, .jpg or .jpeg, in any case.
bool IsPictureName(const std::filesystem::path& file);

}  // namespace gnomon
