#include "render/real/mover_blobs.h"

#include <opencv2/imgproc.hpp>

namespace gnomon::render {

std::vector<MoverBlob> FindBlobs(const cv::Mat1b& movers) {
  constexpr int kRowsAGap = 80;  // A mask may miss one row of a mover in this many of the picture.
  const cv::Rect all = cv::boundingRect(movers);
  if (all.empty()) return {};
  cv::Mat1b joined;
  cv::dilate(movers(all), joined, cv::Mat1b::ones(movers.rows / kRowsAGap + 1, 1), {0, 0});
  std::vector<std::vector<cv::Point>> outlines;
  cv::findContours(joined, outlines, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE, all.tl());
  std::vector<MoverBlob> blobs;
  for (const std::vector<cv::Point>& outline : outlines) {
    const cv::Rect box = cv::boundingRect(outline);
    cv::Mat1b matte(box.size(), std::uint8_t{0});
    cv::fillPoly(matte, std::vector{outline}, 255, cv::LINE_8, 0, -box.tl());
    cv::bitwise_and(matte, movers(box), matte);
    const cv::Rect tight = cv::boundingRect(matte);
    if (!tight.empty()) blobs.push_back({tight + box.tl(), matte(tight)});
  }
  return blobs;
}

}  // namespace gnomon::render
