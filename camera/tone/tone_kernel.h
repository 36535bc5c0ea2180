#pragma once

#include <cstdint>
#include <opencv2/core/matx.hpp>
#include <vector>

namespace gnomon {

/// The tables that take a signal to a working level, by way of light in whole steps.
struct ToneTables {
  static constexpr int kDroppedBits = 4;  ///< Of a signal's 16.

  std::vector<cv::Vec3f> steps_of_signal;  ///< Red, green and blue, for each signal of 12 bits.
  cv::Vec3f luminance_shares;
  std::vector<float> gain_of_luminance;  ///< HLG's system gamma. Empty for none.
  cv::Matx33f primaries = cv::Matx33f::eye();
  std::vector<std::uint8_t> level_of_steps;  ///< Its last four entries are white.
};

/// Both rows have blue, green and red.
void MapToneRow(const ToneTables& tables, const std::uint16_t* signals, int width, std::uint8_t* levels);

}  // namespace gnomon
