#include "camera/stereo/matcher.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <stdexcept>

#include "camera/stereo/refiner.h"
#include "camera/stereo/row_alignment.h"
#include "camera/stereo/semi_global_matcher.h"

namespace gnomon {
namespace {

using stereo::Brightness;
using stereo::kBrightnessMargin;

constexpr double kNearestThingM = 1.5;
// The range of disparities as a share of the picture's width: without a baseline, and its limits.
constexpr double kUsualRange = 0.1;
constexpr double kLeastRange = 0.05;
constexpr double kMostRange = 0.15;

/// The grid is made coarser with the picture's size, to keep about this many nodes.
constexpr double kNodesWanted = 320 * 240;

/// Results that callers may hold at once before each new one has to be allocated.
constexpr size_t kMostResultsKept = 24;

stereo::Grid GridFor(const Rig& rig) {
  const double width = rig.size.width;
  const double wanted = rig.intrinsics && rig.baseline_m
                            ? rig.intrinsics->fx * *rig.baseline_m / kNearestThingM
                            : kUsualRange * width;
  const double steps =
      std::ceil(std::clamp(wanted, kLeastRange * width, kMostRange * width) / stereo::kRangeStep);
  return {.picture = rig.size,
          .stride = std::clamp(static_cast<int>(std::lround(std::sqrt(rig.size.area() / kNodesWanted))), 2,
                               kBrightnessMargin / 2),
          .range = std::min(stereo::kRangeStep * static_cast<int>(steps), 256)};
}

}  // namespace

class StereoMatcher::State {
 public:
  explicit State(const stereo::Grid& grid)
      : left_(stereo::WithMargin<std::int16_t>(grid.picture, {kBrightnessMargin, kBrightnessMargin}, 0)),
        right_(stereo::WithMargin<std::int16_t>(grid.picture, {kBrightnessMargin, kBrightnessMargin}, 0)),
        recent_rows_(4, grid.picture.width + 2),
        whole_matcher_(grid),
        refiner_(grid),
        alignment_(grid) {}

  DisparityMap Match(const cv::Mat3b& left, const cv::Mat3b& right) {
    if (left.size() != left_.size() || right.size() != left_.size()) {
      throw std::invalid_argument("both pictures of a stereo pair must have the rig's size");
    }
    Blur(left, left_);
    Blur(right, right_);
    DisparityMap result = UnusedResult();
    valid_share_ = refiner_.Refine(whole_matcher_.Match(left_, right_), left_, right_, result);
    alignment_.Observe(left_, right_);
    return result;
  }

  StereoHealth health() const { return {valid_share_, alignment_.Misalignment()}; }

 private:
  void Blur(const cv::Mat3b& picture, Brightness& brightness) {
    const stereo::RowKernels kernels = stereo::BestRowKernels();
    const int width = picture.cols;
    const int last = picture.rows - 1;
    const auto along = [&](int y) { return recent_rows_[std::clamp(y, 0, last) % 3]; };
    for (int y = -1; y <= last; ++y) {
      if (y < last) kernels.blur_along(picture.ptr(y + 1), width, recent_rows_[3], along(y + 1));
      if (y < 0) continue;
      std::int16_t* row = brightness[y];
      kernels.blur_across(along(y - 1), along(y), along(y + 1), width, row);
      std::fill_n(row - kBrightnessMargin, kBrightnessMargin, row[0]);
      std::fill_n(row + width, kBrightnessMargin, row[width - 1]);
    }
    const auto step = static_cast<std::ptrdiff_t>(brightness.step1());
    std::int16_t* top = brightness[0] - kBrightnessMargin;
    std::int16_t* bottom = brightness[last] - kBrightnessMargin;
    for (int beyond = 1; beyond <= kBrightnessMargin; ++beyond) {
      std::copy_n(top, step, top - beyond * step);
      std::copy_n(bottom, step, bottom + beyond * step);
    }
  }

  DisparityMap UnusedResult() {
    for (const DisparityMap& result : results_) {
      if (std::atomic_ref(result.u->refcount).load() == 1) return result;
    }
    if (results_.size() == kMostResultsKept) results_.erase(results_.begin());
    return results_.emplace_back(left_.size());
  }

  Brightness left_;
  Brightness right_;
  cv::Mat1s recent_rows_;  ///< Three that are blurred along their length, and one of scratch.
  stereo::SemiGlobalMatcher whole_matcher_;
  stereo::Refiner refiner_;
  stereo::RowAlignment alignment_;
  std::vector<DisparityMap> results_;
  float valid_share_ = 0;
};

StereoMatcher::StereoMatcher(const Rig& rig) : state_(std::make_unique<State>(GridFor(rig))) {}

StereoMatcher::StereoMatcher(StereoMatcher&&) noexcept = default;
StereoMatcher& StereoMatcher::operator=(StereoMatcher&&) noexcept = default;
StereoMatcher::~StereoMatcher() = default;

DisparityMap StereoMatcher::Match(const cv::Mat3b& left, const cv::Mat3b& right) {
  return state_->Match(left, right);
}

StereoHealth StereoMatcher::health() const { return state_->health(); }

}  // namespace gnomon
