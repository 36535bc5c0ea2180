#include "service/pipeline/freeze_detector.h"

#include <algorithm>
#include <opencv2/core.hpp>

namespace gnomon {
namespace {

using namespace std::chrono_literals;

constexpr int kSampledRows = 64;

// In levels. An encoder that is given one picture keeps refining it, by less than the first two.
constexpr double kLivelyMeanChange = 0.3;
constexpr double kLargestDrift = 24;
constexpr double kChangeByMover = 64;

constexpr int kLivelyFramesBeforeFreeze = 3;  // A key frame alone changes one or two.
constexpr int kFewestRestingFrames = 3;
constexpr int kFewestFrozenFrames = 5;
constexpr auto kAfterSuddenRest = 1s;
constexpr auto kAfterAnyRest = 10s;  // Longer than cameras go without a key frame.

// A picture that is all black or all white is constant for another reason.
constexpr double kLeastContrast = 5;

cv::Mat SampledRows(const cv::Mat3b& picture) {
  const int step = std::max(1, picture.rows / kSampledRows);
  return cv::Mat(picture.rows / step, 3 * picture.cols, CV_8U, picture.data,
                 picture.step * static_cast<size_t>(step))
      .clone();
}

bool HasContrast(const cv::Mat& samples) {
  cv::Scalar mean;
  cv::Scalar deviation;
  cv::meanStdDev(samples.reshape(3), mean, deviation);
  return deviation[1] > kLeastContrast;
}

}  // namespace

bool FreezeDetector::Run::Lasts(std::chrono::nanoseconds now, std::chrono::seconds duration) const {
  return frames >= kFewestFrozenFrames && now - since >= duration;
}

bool FreezeDetector::IsFrozen(const Frame& frame) {
  const std::chrono::nanoseconds now = frame.captured.elapsed;
  const cv::Mat samples = SampledRows(frame.left);
  const cv::Mat previous = std::exchange(previous_, samples);
  if (previous.empty()) {
    before_rest_ = samples;
    at_rest_ = identical_ = {now};
    return false;
  }
  const double change = cv::norm(samples, previous, cv::NORM_L1) / static_cast<double>(samples.total());
  const bool is_lively = change >= kLivelyMeanChange;
  if (is_lively || cv::norm(samples, before_rest_, cv::NORM_INF) > kLargestDrift) {
    lively_frames_ = !is_lively            ? 0
                     : at_rest_.frames > 0 ? 1
                                           : std::min(lively_frames_ + 1, kLivelyFramesBeforeFreeze);
    had_movers_ = cv::norm(samples, previous, cv::NORM_INF) > kChangeByMover;
    // A fast mover may leave the view from one frame to the next, but a freeze would keep it there.
    if (!empty_scene_.empty() && cv::norm(samples, empty_scene_, cv::NORM_INF) <= kChangeByMover)
      lively_frames_ = 0;
    before_rest_ = samples;
    at_rest_ = identical_ = {now};
    return false;
  }
  const auto extend = [](Run& run) { run.frames = std::min(run.frames + 1, kFewestFrozenFrames); };
  extend(at_rest_);
  if (change == 0) {
    extend(identical_);
  } else {
    identical_ = {now};
  }
  const bool was_sudden = lively_frames_ == kLivelyFramesBeforeFreeze;
  if (!was_sudden && at_rest_.frames >= kFewestRestingFrames) empty_scene_ = samples;
  return ((was_sudden && (had_movers_ ? at_rest_ : identical_).Lasts(now, kAfterSuddenRest)) ||
          identical_.Lasts(now, kAfterAnyRest)) &&
         HasContrast(samples);
}

}  // namespace gnomon
