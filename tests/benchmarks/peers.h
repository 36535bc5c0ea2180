#pragma once

#include <opencv2/calib3d.hpp>

namespace gnomon::bench {

/// OpenCV's matcher in 3-way mode, block 5, with 64 disparities for each 640 columns and the penalties that
/// its manual advises. `filtered` adds its uniqueness, left-right and speckle checks.
inline cv::Ptr<cv::StereoSGBM> MakeSgbm(int width, bool filtered) {
  constexpr int kBlock = 5;
  const int disparities = 16 * std::max(cvRound(width / 160.0), 1);
  return cv::StereoSGBM::create(0, disparities, kBlock, 8 * kBlock * kBlock, 32 * kBlock * kBlock,
                                filtered ? 1 : 0, 0, filtered ? 10 : 0, filtered ? 100 : 0, 2,
                                cv::StereoSGBM::MODE_SGBM_3WAY);
}

}  // namespace gnomon::bench
