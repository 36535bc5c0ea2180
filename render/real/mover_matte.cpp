#include "render/real/mover_matte.h"

#include <opencv2/imgproc.hpp>

#include "render/view.h"

namespace gnomon::render {
namespace {

constexpr int kGuideSide = 5;

/// Fills the holes that are too small, beside their mover, to be a gap between limbs.
void FillPinholes(cv::Mat& mask) {
  constexpr double kLargestHoleShare = 0.08;
  std::vector<std::vector<cv::Point>> outlines;
  std::vector<cv::Vec4i> family;
  cv::findContours(mask, outlines, family, cv::RETR_CCOMP, cv::CHAIN_APPROX_SIMPLE);
  for (std::size_t i = 0; i < outlines.size(); ++i) {
    const int parent = family[i][3];
    if (parent >= 0 && cv::contourArea(outlines[i]) <
                           kLargestHoleShare * cv::contourArea(outlines[static_cast<std::size_t>(parent)]))
      cv::drawContours(mask, outlines, static_cast<int>(i), 255, cv::FILLED);
  }
}

/// He, Sun and Tang's guided filter: within each window the result is a linear function of the guide.
cv::Mat Guided(const cv::Mat& guide, const cv::Mat& values) {
  constexpr float kNoiseVariance = 12 * 12;  // Weaker edges than this do not move the outline.
  const auto mean = [](const cv::Mat& map) {
    cv::Mat result;
    cv::blur(map, result, {kGuideSide, kGuideSide});
    return result;
  };
  const cv::Mat mean_guide = mean(guide);
  const cv::Mat mean_values = mean(values);
  const cv::Mat slope = (mean(guide.mul(values)) - mean_guide.mul(mean_values)) /
                        (mean(guide.mul(guide)) - mean_guide.mul(mean_guide) + kNoiseVariance);
  return mean(slope).mul(guide) + mean(mean_values - slope.mul(mean_guide));
}

}  // namespace

cv::Mat1b MoverMatte(const cv::Mat3b& picture, const cv::Mat1b& mask) {
  cv::Mat1b matte(mask.size(), 0);
  const cv::Rect box = Grown(cv::boundingRect(mask), kGuideSide) & cv::Rect({}, mask.size());
  if (box.empty()) return matte;
  cv::Mat whole = mask(box).clone();
  FillPinholes(whole);
  cv::Mat grey;
  cv::cvtColor(picture(box), grey, cv::COLOR_BGR2GRAY);
  for (cv::Mat* map : {&grey, &whole}) map->convertTo(*map, CV_32F);
  // Stretched about its middle, the filter's ramp is two pixels wide, and a speck is gone.
  constexpr double kStretch = 2.2;
  Guided(grey, whole).convertTo(matte(box), CV_8U, kStretch, 127.5 * (1 - kStretch));
  return matte;
}

void SteadyMatte(const cv::Mat3b& picture, const cv::Mat3b& earlier_picture, const cv::Mat1b& earlier_matte,
                 float noise_levels, cv::Mat1b& matte) {
  constexpr float kMostHeld = 0.6F;
  constexpr float kFaintest = 16;  // Of 255: what is left of a matte ends here.
  const float changed_levels = 6 + 4 * noise_levels;
  for (cv::Point at; at.y < matte.rows; ++at.y) {
    for (at.x = 0; at.x < matte.cols; ++at.x) {
      if (matte(at) == earlier_matte(at)) continue;
      const auto change =
          static_cast<float>(cv::norm(cv::Vec3i(picture(at)) - cv::Vec3i(earlier_picture(at)), cv::NORM_INF));
      const float held = kMostHeld * std::clamp(2 - 2 * change / changed_levels, 0.0F, 1.0F);
      const float steady =
          std::lerp(static_cast<float>(matte(at)), static_cast<float>(earlier_matte(at)), held);
      if (std::abs(steady - static_cast<float>(matte(at))) > kFaintest)
        matte(at) = cv::saturate_cast<std::uint8_t>(steady);
    }
  }
}

}  // namespace gnomon::render
