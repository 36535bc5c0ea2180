#include <opencv2/imgproc.hpp>

#include "estimation/background/background.h"
#include "estimation/stabilization/warp.h"

namespace gnomon {

void Background::Turn(const Warp& warp, const Frame& frame, const cv::Mat1b& ignore, Seconds age) {
  const Warp back = warp.Inverse();
  const cv::Size size = grid_.picture();
  cv::Mat1b is_new = back.Map(ignore.empty() ? cv::Mat1b(size, 0) : ignore, 255).clone();
  if (!ignore.empty()) is_new |= ignore;
  // Interpolation reaches this far.
  cv::dilate(is_new, is_new, cv::Mat::ones(5, 5, CV_8U));

  const Background seen(response_, grid_, frame.left, has_depth() ? frame.disparity : DisparityMap());
  for (size_t channel = 0; channel < 3; ++channel) {
    cv::warpPerspective(planes_[channel].clone(), planes_[channel], warp.matrix(), size, cv::INTER_CUBIC,
                        cv::BORDER_REPLICATE);
    planes_[channel] = cv::min(cv::max(planes_[channel], 0), 255);
    seen.planes_[channel].copyTo(planes_[channel], is_new);
  }
  if (has_depth()) {
    back.Disparity(Disparity()).convertTo(disparity_px_, CV_32F, 1 / kDisparityUnitsPerPixel);
    depth_support_ = back.Map(depth_support_);
    if (seen.has_depth()) {
      seen.disparity_px_.copyTo(disparity_px_, is_new);
      seen.depth_support_.copyTo(depth_support_, is_new);
    }
  }

  History fresh;
  fresh.adopted = TicksOf(age);
  std::vector<History> history(history_.size(), fresh);
  back.ForEachRun(size, [&](cv::Point to, cv::Point from, int count) {
    for (int i = 0; i < count; ++i, ++to.x, ++from.x) {
      if (is_new(to) == 0) history[IndexOf(to)] = history_[IndexOf(from)];
    }
  });
  history_ = std::move(history);
  held_cells_ = 0;
  best_mover_distance_ = 0;
}

}  // namespace gnomon
