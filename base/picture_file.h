#pragma once

#include <filesystem>
#include <opencv2/core/mat.hpp>
#include <string>
#include <string_view>

#include "camera/frame.h"

// PNG and JPEG pictures, without the hundred libraries that OpenCV's imgcodecs loads at start-up. Colour is
// blue, green, red. Damaged, truncated or oversized input throws std::runtime_error with the cause.

namespace gnomon {

/// Any PNG or JPEG, as 8-bit colour. The values are the file's: no colour profile is applied.
cv::Mat3b DecodePicture(std::string_view bytes);
cv::Mat3b ReadPicture(const std::filesystem::path& file);

/// A 16-bit grey PNG.
DisparityMap DecodeDisparity(std::string_view bytes);
DisparityMap ReadDisparity(const std::filesystem::path& file);

/// Takes 8-bit grey, 8-bit colour with or without alpha, or 16-bit grey.
std::string EncodePng(const cv::Mat& picture);

/// The same without compression: about twice the bytes, in a tenth of the time.
std::string EncodeUncompressedPng(const cv::Mat& picture);

/// Takes 8-bit grey or colour; `quality` is 1..100.
std::string EncodeJpeg(const cv::Mat& picture, int quality = 95);

/// As PNG or JPEG, by the file's extension.
void WritePicture(const std::filesystem::path& file, const cv::Mat& picture);

/// Whether the name ends in .png, .jpg or .jpeg, in any case.
bool IsPictureName(const std::filesystem::path& file);

}  // namespace gnomon
