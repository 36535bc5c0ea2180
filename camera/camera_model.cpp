#include "camera/camera_model.h"

namespace gnomon {

float CameraModel::Falloff(cv::Point2f pixel, cv::Size size) const {
  const cv::Point2f centre = cv::Point2f(cv::Point(size.width - 1, size.height - 1)) / 2;
  const cv::Point2f offset = pixel - centre;
  return 1 - vignetting * offset.dot(offset) / std::max(1.0F, centre.dot(centre));
}

cv::Vec3f CameraModel::Veil(const cv::Mat3b& picture) const {
  return glare > 0 ? glare * MeanLight(picture, response.DecodingTable()) : cv::Vec3f();
}

cv::Vec3f MeanLight(const cv::Mat3b& picture, const std::array<float, 256>& linear_of_level) {
  constexpr int kPerSide = 24;
  cv::Vec3f sum;
  for (int row = 0; row < kPerSide; ++row) {
    for (int column = 0; column < kPerSide; ++column) {
      const cv::Vec3b& bgr = picture((2 * row + 1) * picture.rows / (2 * kPerSide),
                                     (2 * column + 1) * picture.cols / (2 * kPerSide));
      sum += cv::Vec3f(linear_of_level[bgr[0]], linear_of_level[bgr[1]], linear_of_level[bgr[2]]);
    }
  }
  return sum / (kPerSide * kPerSide);
}

}  // namespace gnomon
