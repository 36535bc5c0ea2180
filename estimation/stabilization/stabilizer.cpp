#include "estimation/stabilization/stabilizer.h"

#include <numeric>
#include <opencv2/core.hpp>

#include "estimation/kernels.h"

namespace gnomon {
namespace {

constexpr int kBlocksPerSide = 13;
constexpr size_t kBlocksRenewedPerFrame = 3;
constexpr int kTrialsPerSide = 5;

/// Removes the mean, and returns the length of what is left.
float Centre(std::span<float> values) {
  const float mean = std::accumulate(values.begin(), values.end(), 0.0F) / ToFloat(values.size());
  for (float& value : values) value -= mean;
  return std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 1e-6F));
}

}  // namespace

Stabilizer::Stabilizer(const cv::Mat1f& reference)
    : reference_(reference),
      spacing_px_(std::max(2, reference.cols / 320)),
      reach_px_(std::max(2, Nearest(kStabilizer.widest_sway * ToFloat(reference.cols)))),
      landmarks_(static_cast<size_t>(kBlocksPerSide) * kBlocksPerSide) {
  for (size_t block = 0; block < landmarks_.size(); ++block) ChooseLandmark(block);
}

cv::Point Stabilizer::PatchPoint(cv::Point centre, size_t point) const {
  return centre + cv::Point(static_cast<int>(point % 3) - 1, static_cast<int>(point / 3) - 1) * spacing_px_;
}

void Stabilizer::ChooseLandmark(size_t block) {
  const int margin = reach_px_ + spacing_px_ + 2;
  const cv::Size inner(reference_.cols - 2 * margin, reference_.rows - 2 * margin);
  if (inner.empty()) return;
  constexpr int kTrialsAcross = kBlocksPerSide * kTrialsPerSide;
  const cv::Point first_trial =
      cv::Point(static_cast<int>(block) % kBlocksPerSide, static_cast<int>(block) / kBlocksPerSide) *
      kTrialsPerSide;

  Landmark best;
  for (int trial = 0; trial < kTrialsPerSide * kTrialsPerSide; ++trial) {
    Landmark landmark;
    landmark.pixel = {margin + (first_trial.x + trial % kTrialsPerSide) * inner.width / kTrialsAcross,
                      margin + (first_trial.y + trial / kTrialsPerSide) * inner.height / kTrialsAcross};
    for (size_t i = 0; i < kPatchPoints; ++i)
      landmark.pattern[i] = std::min(reference_(PatchPoint(landmark.pixel, i)), 255.0F);
    landmark.contrast = Centre(landmark.pattern) / 3;
    if (landmark.contrast > best.contrast) best = landmark;
  }
  for (size_t i = 0; i < kPatchPoints; ++i) {
    const cv::Point point = PatchPoint(best.pixel, i);
    const float length = 3 * best.contrast;
    best.pattern[i] /= length;
    best.slope_x[i] = (reference_(point.y, point.x + 1) - reference_(point.y, point.x - 1)) / (2 * length);
    best.slope_y[i] = (reference_(point.y + 1, point.x) - reference_(point.y - 1, point.x)) / (2 * length);
  }
  Centre(best.slope_x);
  Centre(best.slope_y);
  landmarks_[block] = best;
}

Stabilizer::Fit Stabilizer::FitAt(const cv::Mat3b& picture, cv::Point2f shift_px, size_t stride) const {
  const cv::Point whole(cvFloor(shift_px.x), cvFloor(shift_px.y));
  const cv::Point2f part = shift_px - cv::Point2f(whole);
  cv::Matx22f normal = cv::Matx22f::eye() * 1e-3F;
  cv::Vec2f pull;
  size_t usable = 0;
  size_t agreeing = 0;
  for (size_t index = 0; index < landmarks_.size(); index += stride) {
    const Landmark& landmark = landmarks_[index];
    if (landmark.contrast < kStabilizer.least_contrast_levels) continue;
    ++usable;
    Pattern seen{};
    for (size_t i = 0; i < kPatchPoints; ++i) {
      const cv::Point point = PatchPoint(landmark.pixel, i) + whole;
      const cv::Vec3b* upper = picture[point.y] + point.x;
      const cv::Vec3b* lower = picture[point.y + 1] + point.x;
      const float top = ToFloat(upper[0][1]) + part.x * ToFloat(upper[1][1] - upper[0][1]);
      const float bottom = ToFloat(lower[0][1]) + part.x * ToFloat(lower[1][1] - lower[0][1]);
      seen[i] = top + part.y * (bottom - top);
    }
    const float scale = 1 / Centre(seen);
    const float correlation =
        scale * std::inner_product(seen.begin(), seen.end(), landmark.pattern.begin(), 0.0F);
    if (correlation > kStabilizer.least_correlation) ++agreeing;
    if (correlation < 0.5F) continue;
    const float weight = 1 / (1.03F - correlation);
    for (size_t i = 0; i < kPatchPoints; ++i) {
      const cv::Vec2f slope(landmark.slope_x[i], landmark.slope_y[i]);
      normal += weight * slope * slope.t();
      pull += weight * (landmark.pattern[i] - scale * seen[i]) * slope;
    }
  }
  // Too few landmarks, as in fog or at dusk, are no evidence of another view.
  if (usable * stride < kStabilizer.fewest_landmarks)
    return {.agreement = 1, .step_px = -shift_px, .has_landmarks = false};
  return {ToFloat(agreeing) / ToFloat(usable), cv::Point2f(normal.inv() * pull)};
}

Stabilizer::Fit Stabilizer::Refine(const cv::Mat3b& picture, cv::Point2f& shift_px) const {
  constexpr int kMostSteps = 8;
  const auto reach = ToFloat(reach_px_);
  Fit fit;
  for (int step = 0; step < kMostSteps; ++step) {
    fit = FitAt(picture, shift_px, 1);
    shift_px = {std::clamp(shift_px.x + fit.step_px.x, -reach, reach),
                std::clamp(shift_px.y + fit.step_px.y, -reach, reach)};
    if (cv::norm(fit.step_px) < 0.03) break;
  }
  return fit;
}

cv::Point2f Stabilizer::Search(const cv::Mat3b& picture) const {
  constexpr size_t kStride = 9;
  cv::Point2f best;
  float best_agreement = 0;
  for (int y = -reach_px_; y <= reach_px_; y += spacing_px_) {
    for (int x = -reach_px_; x <= reach_px_; x += spacing_px_) {
      const cv::Point2f shift_px(ToFloat(x), ToFloat(y));
      const float agreement = FitAt(picture, shift_px, kStride).agreement;
      if (agreement > best_agreement) std::tie(best, best_agreement) = std::pair(shift_px, agreement);
    }
  }
  return best;
}

Alignment Stabilizer::Align(const cv::Mat3b& picture) {
  for (size_t i = 0; i < kBlocksRenewedPerFrame; ++i) {
    // A stride without a factor in common with the count scatters the renewals over the picture.
    ChooseLandmark(next_block_ = (next_block_ + 45) % landmarks_.size());
  }
  cv::Point2f shift_px = shift_px_;
  Fit fit = Refine(picture, shift_px);
  if (fit.agreement < kStabilizer.good_agreement) {
    cv::Point2f found_px = Search(picture);
    const Fit found = Refine(picture, found_px);
    if (found.agreement > fit.agreement) std::tie(shift_px, fit) = std::pair(found_px, found);
  }
  const bool same_view = fit.agreement >= kStabilizer.least_view_agreement;
  shift_px_ = same_view && cv::norm(shift_px) > kStabilizer.least_shift_px ? shift_px : cv::Point2f();
  return {shift_px_, same_view, fit.has_landmarks && fit.agreement >= kStabilizer.sure_agreement};
}

cv::Mat3b ShiftPicture(const cv::Mat3b& picture, cv::Point2f shift_px) {
  cv::Mat3b shifted(picture.size());
  const cv::Point whole(cvFloor(shift_px.x), cvFloor(shift_px.y));
  const int right_weight = Nearest(256 * (shift_px.x - ToFloat(whole.x)));
  const int lower_weight = Nearest(256 * (shift_px.y - ToFloat(whole.y)));
  const int first = std::max(0, -whole.x);
  const int end = std::min(picture.cols, picture.cols - 1 - whole.x);
  for (int y = 0; y < picture.rows; ++y) {
    const cv::Vec3b* upper = picture[std::clamp(y + whole.y, 0, picture.rows - 1)] + first + whole.x;
    const cv::Vec3b* lower = picture[std::clamp(y + whole.y + 1, 0, picture.rows - 1)] + first + whole.x;
    cv::Vec3b* row = shifted[y];
    BlendRows(upper->val, lower->val, 3, right_weight, lower_weight, row[first].val,
              static_cast<size_t>(end - first) * 3);
    std::fill(row, row + first, row[first]);
    std::fill(row + end, row + picture.cols, row[end - 1]);
  }
  return shifted;
}

cv::Mat ShiftMap(const cv::Mat& map, cv::Point2f shift_px) {
  const cv::Point whole(shift_px);
  if (map.empty() || whole == cv::Point()) return map;
  const cv::Rect all({}, map.size());
  const cv::Rect from = (all + whole) & all;
  cv::Mat shifted = cv::Mat::zeros(map.size(), map.type());
  map(from).copyTo(shifted(from - whole));
  return shifted;
}

}  // namespace gnomon
