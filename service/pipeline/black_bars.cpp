#include "service/pipeline/black_bars.h"

#include <algorithm>

namespace gnomon {
namespace {

constexpr int kBrightestBlack = 20;  // Video's black of 16, read as full range, and some noise.
constexpr int kSamplesPerLine = 64;
constexpr int kBlurredLines = 2;  // Scaling and compression darken the picture's edge.

// Of a line's pixels. A bar may carry a caption, and the picture beside it may have dark parts.
constexpr double kBlackShareOfBar = 0.8;
constexpr double kBlackShareOfPicture = 0.5;

// So many lines from a side, in the order left, right, top, bottom.
cv::Rect Band(cv::Size size, int side, int from, int lines) {
  const int start = side % 2 == 0 ? from : (side < 2 ? size.width : size.height) - from - lines;
  return side < 2 ? cv::Rect(start, 0, lines, size.height) : cv::Rect(0, start, size.width, lines);
}

double BlackShare(const cv::Mat3b& picture, int side, int line) {
  const cv::Rect band = Band(picture.size(), side, line, 1);
  int black = 0;
  for (int sample = 0; sample < kSamplesPerLine; ++sample) {
    const cv::Vec3b& pixel = picture(band.y + band.height * sample / kSamplesPerLine,
                                     band.x + band.width * sample / kSamplesPerLine);
    if (std::max({pixel[0], pixel[1], pixel[2]}) <= kBrightestBlack) ++black;
  }
  return static_cast<double>(black) / kSamplesPerLine;
}

int BlackLines(const cv::Mat3b& picture, int side, int most, double least_share) {
  int lines = 0;
  while (lines < most && BlackShare(picture, side, lines) >= least_share) ++lines;
  return lines;
}

// A bar ends at a straight edge, unlike the dark of a night.
int WidthOfBar(const cv::Mat3b& picture, int side) {
  const int lines = BlackLines(picture, side, (side < 2 ? picture.cols : picture.rows) / 2 - kBlurredLines,
                               kBlackShareOfBar);
  if (lines == 0) return 0;
  const double step = BlackShare(picture, side, lines - 1) - BlackShare(picture, side, lines + kBlurredLines);
  constexpr double kLeastStep = 0.25;  // Bars on the other sides take up much of a line.
  return step >= kLeastStep ? lines : 0;
}

}  // namespace

bool BlackBars::Observe(const cv::Mat3b& picture) {
  const std::array<int, 4> before = widths_.value_or(std::array<int, 4>());
  if (!widths_ && BlackShare(picture, 0, picture.cols / 2) > kBlackShareOfPicture &&
      BlackShare(picture, 2, picture.rows / 2) > kBlackShareOfPicture) {
    return false;
  }
  std::array<int, 4> widths = before;
  for (int side = 0; side < 4; ++side) {
    int& width = widths.at(static_cast<size_t>(side));
    if (!widths_) {
      width = WidthOfBar(picture, side);
    } else if (BlackLines(picture, side, width, kBlackShareOfPicture / 2) < width - kBlurredLines) {
      width = std::min(width, WidthOfBar(picture, side));
    }
  }
  widths_ = widths;
  return widths != before;
}

cv::Mat1b BlackBars::AddedTo(const cv::Mat1b& ignore, cv::Size size) const {
  cv::Mat1b mask = ignore.clone();
  for (int side = 0; widths_ && side < 4; ++side) {
    const int width = widths_->at(static_cast<size_t>(side));
    if (width == 0) continue;
    if (mask.empty()) mask = cv::Mat1b(size, 0);
    mask(Band(size, side, 0, width + kBlurredLines)) = 255;
  }
  return mask;
}

}  // namespace gnomon
