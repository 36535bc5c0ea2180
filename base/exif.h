#pragma once

#include <opencv2/core/mat.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace gnomon {

/// What a JPEG's EXIF says. Whatever is missing, zero or out of range is absent.
struct Exif {
  int orientation = 1;
  cv::Size size;  ///< As it was taken, before it is turned upright. Empty if not given.
  std::optional<double> focal_length_35mm;
  std::optional<double> focal_length_px;  ///< At `size`, by the sensor's pixel pitch.
  std::optional<double> exposure;         ///< Seconds, times ISO, over the f-number squared.
  std::optional<double> latitude_deg;
  std::optional<double> longitude_deg;
  std::optional<double> altitude_m;
  std::string time;  ///< ISO 8601 with a zone. Empty if no zone is known.
};

Exif ReadExif(std::string_view bytes);

/// Turns a photo as its orientation says.
cv::Mat3b Upright(const cv::Mat3b& picture, int orientation);

}  // namespace gnomon
