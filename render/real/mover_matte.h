#pragma once

#include <opencv2/core/mat.hpp>

namespace gnomon::render {

/// Turns a mask of movers into the share of each pixel that they cover, 0..255: without pinholes and specks,
/// and with soft outlines that follow the picture's edges.
cv::Mat1b MoverMatte(const cv::Mat3b& picture, const cv::Mat1b& mask);

/// Holds the matte near the frame before's wherever the picture has changed by no more than its noise.
void SteadyMatte(const cv::Mat3b& picture, const cv::Mat3b& earlier_picture, const cv::Mat1b& earlier_matte,
                 float noise_levels, cv::Mat1b& matte);

}  // namespace gnomon::render
