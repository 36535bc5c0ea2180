#pragma once

#include <array>
#include <opencv2/core/mat.hpp>
#include <string>

#include "estimation/estimate.h"

// What the pictures of `inspect` and of the plot have in common. Colours are blue, green, red.

namespace gnomon::analysis {

inline const cv::Vec3b kPaper(30, 26, 24);
inline const cv::Vec3b kPanel(46, 41, 38);
inline const cv::Vec3b kInk(235, 235, 235);
inline const cv::Vec3b kFaintInk(150, 145, 142);
/// For the red, green and blue channels.
inline const std::array<cv::Vec3b, 3> kChannelInks = {{{90, 95, 245}, {110, 205, 95}, {250, 160, 80}}};

enum class Align { kLeft, kCentre, kRight };

/// One line of ASCII, about 12 pixels high; `anchor` is on its baseline.
void WriteText(cv::Mat3b& canvas, const std::string& text, cv::Point anchor, const cv::Vec3b& ink = kInk,
               Align align = Align::kLeft);
int TextWidth(const std::string& text);

cv::Vec3b StatusColour(LightStatus status);

}  // namespace gnomon::analysis
