#include "camera/stereo/matcher.h"

#include <algorithm>
#include <cmath>
#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

namespace gnomon {
namespace {

constexpr double kNearestThingM = 1.5;
constexpr int kBlock = 5;

int DisparityRange(const Rig& rig) {
  const double usual = rig.size.width / 10.0;
  const double wanted =
      rig.intrinsics && rig.baseline_m ? rig.intrinsics->fx * *rig.baseline_m / kNearestThingM : usual;
  return 16 * static_cast<int>(std::ceil(std::clamp(wanted, usual / 2, usual * 1.5) / 16));
}

}  // namespace

class StereoMatcher::State {
 public:
  cv::Ptr<cv::StereoSGBM> sgbm;
  StereoHealth health;
};

StereoMatcher::StereoMatcher(const Rig& rig) : state_(std::make_unique<State>()) {
  state_->sgbm =
      cv::StereoSGBM::create(0, DisparityRange(rig), kBlock, 8 * kBlock * kBlock, 32 * kBlock * kBlock, 1, 0,
                             10, 100, 2, cv::StereoSGBM::MODE_SGBM_3WAY);
}

StereoMatcher::StereoMatcher(StereoMatcher&&) noexcept = default;
StereoMatcher& StereoMatcher::operator=(StereoMatcher&&) noexcept = default;
StereoMatcher::~StereoMatcher() = default;

DisparityMap StereoMatcher::Match(const cv::Mat3b& left, const cv::Mat3b& right) {
  // SGBM skips as many columns as it has disparities, so it is given that many blank ones.
  const int margin = state_->sgbm->getNumDisparities();
  const auto padded_grey = [margin](const cv::Mat3b& picture) {
    cv::Mat grey;
    cv::cvtColor(picture, grey, cv::COLOR_BGR2GRAY);
    cv::copyMakeBorder(grey, grey, 0, 0, margin, 0, cv::BORDER_CONSTANT);
    return grey;
  };
  cv::Mat sixteenths;
  state_->sgbm->compute(padded_grey(left), padded_grey(right), sixteenths);

  DisparityMap disparity;
  sixteenths.colRange(margin, sixteenths.cols).convertTo(disparity, CV_16U, kDisparityUnitsPerPixel / 16);
  for (int x = 0; x < std::min(margin, disparity.cols); ++x) {
    disparity.col(x).setTo(0, disparity.col(x) > static_cast<float>(x) * kDisparityUnitsPerPixel);
  }
  state_->health.valid_share =
      static_cast<float>(cv::countNonZero(disparity)) / static_cast<float>(disparity.total());
  return disparity;
}

StereoHealth StereoMatcher::health() const { return state_->health; }

}  // namespace gnomon
