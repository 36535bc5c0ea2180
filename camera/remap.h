#pragma once

#include <cstdint>
#include <opencv2/core/mat.hpp>

#include "camera/raw_picture.h"

namespace gnomon {

/// Resamples one eye bilinearly, converting YUYV to colour in the same pass.
class Remapper {
 public:
  /// `positions` holds, for each output pixel, where in an eye of the same size to read. They are rounded
  /// to 1/16 pixel, and those outside read the nearest edge.
  explicit Remapper(const cv::Mat2f& positions);

  /// The eye starts at `first_column` of `source`, which is colour or YUYV.
  cv::Mat3b Apply(const RawPicture& source, int first_column) const;

 private:
  cv::Mat_<std::int32_t> shifts_;  // In 1/16 pixel: across in the low half, down in the high half.
};

/// The same resampling through a homography, several times quicker than OpenCV's. The size stays.
cv::Mat3b WarpPerspective(const cv::Mat3b& picture, const cv::Matx33f& picture_from_output);

}  // namespace gnomon
