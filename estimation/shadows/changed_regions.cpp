#include "estimation/shadows/changed_regions.h"

#include <algorithm>
#include <opencv2/core/mat.hpp>

#include "estimation/numbers.h"

namespace gnomon {

std::vector<cv::Rect> ChangedRegions(std::span<const cv::Point> changed, cv::Size picture, int block_px,
                                     int fewest) {
  cv::Mat1i counts(picture / block_px + cv::Size(2, 2), 0);
  const float to_blocks = 1 / ToFloat(block_px);
  const auto block_of = [&](int pixel) { return static_cast<int>((ToFloat(pixel) + 0.5F) * to_blocks); };
  for (const cv::Point pixel : changed) ++counts(block_of(pixel.y), block_of(pixel.x));

  std::vector<cv::Rect> regions;
  for (cv::Point block; block.y < counts.rows; ++block.y) {
    for (block.x = 0; block.x < counts.cols; ++block.x) {
      if (counts(block) < fewest) continue;
      cv::Rect region =
          cv::Rect((block - cv::Point(1, 1)) * block_px, cv::Size(3, 3) * block_px) & cv::Rect({}, picture);
      const auto overlaps = [&](const cv::Rect& other) { return !(other & region).empty(); };
      for (auto other = std::ranges::find_if(regions, overlaps); other != regions.end();
           other = std::ranges::find_if(regions, overlaps)) {
        region |= *other;
        regions.erase(other);
      }
      if (!region.empty()) regions.push_back(region);
    }
  }
  return regions;
}

}  // namespace gnomon
