#include "estimation/stabilization/stabilizer.h"

#include <numeric>
#include <opencv2/imgproc.hpp>

namespace gnomon {
namespace {

constexpr int kBlocksPerSide = 13;
constexpr size_t kBlocksRenewedPerFrame = 3;
constexpr int kTrialsPerSide = 5;
/// One landmark in so many shows that a still camera has stayed so, and one in so many rates a trial shift.
constexpr size_t kStillStride = 4;
constexpr size_t kSearchStride = 9;

/// Removes the mean, and returns the length of what is left.
float Centre(std::span<float> values) {
  const float mean = std::accumulate(values.begin(), values.end(), 0.0F) / ToFloat(values.size());
  for (float& value : values) value -= mean;
  return std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 1e-6F));
}

}  // namespace

Stabilizer::Stabilizer(const cv::Mat1f& reference, const std::optional<Intrinsics>& lens)
    : reference_(reference),
      lens_(lens),
      spacing_px_(std::max(2, reference.cols / 320)),
      landmarks_(static_cast<size_t>(kBlocksPerSide) * kBlocksPerSide),
      last_picture_(reference) {
  Rebase(reference);
}

void Stabilizer::Rebase(const cv::Mat1f& reference) {
  reference_ = reference;
  last_warp_ = Warp();
  for (size_t block = 0; block < landmarks_.size(); ++block) ChooseLandmark(block);
}

cv::Point Stabilizer::PatchPoint(cv::Point centre, size_t point) const {
  return centre + cv::Point(static_cast<int>(point % 3) - 1, static_cast<int>(point / 3) - 1) * spacing_px_;
}

void Stabilizer::ChooseLandmark(size_t block) {
  const int margin = 4 * spacing_px_ + 2;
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
  // A change of mean or contrast says nothing of a shift.
  for (Pattern* slope : {&best.slope_x, &best.slope_y}) {
    Centre(*slope);
    const float along = std::inner_product(slope->begin(), slope->end(), best.pattern.begin(), 0.0F);
    for (size_t i = 0; i < kPatchPoints; ++i) (*slope)[i] -= along * best.pattern[i];
  }
  landmarks_[block] = best;
}

std::optional<Stabilizer::Pattern> Stabilizer::Sample(const cv::Mat3b& picture, const Warp& warp,
                                                      cv::Point pixel) const {
  const cv::Point2f corner = warp(PatchPoint(pixel, 0));
  const cv::Point2f right = warp(PatchPoint(pixel, 1)) - corner;
  const cv::Point2f down = warp(PatchPoint(pixel, 3)) - corner;
  const cv::Rect2f inside(0, 0, ToFloat(picture.cols - 1), ToFloat(picture.rows - 1));
  Pattern seen{};
  for (size_t i = 0; i < kPatchPoints; ++i) {
    const size_t row = i / 3;
    const cv::Point2f place = corner + ToFloat(i % 3) * right + ToFloat(row) * down;
    if (!inside.contains(place)) return std::nullopt;
    const cv::Point whole(static_cast<int>(place.x), static_cast<int>(place.y));
    const cv::Point2f part = place - cv::Point2f(whole);
    const cv::Vec3b* upper = picture[whole.y] + whole.x;
    const cv::Vec3b* lower = picture[whole.y + 1] + whole.x;
    const float top = ToFloat(upper[0][1]) + part.x * ToFloat(upper[1][1] - upper[0][1]);
    const float bottom = ToFloat(lower[0][1]) + part.x * ToFloat(lower[1][1] - lower[0][1]);
    seen[i] = top + part.y * (bottom - top);
  }
  return seen;
}

Stabilizer::Fit Stabilizer::FitAt(const cv::Mat3b& picture, const Warp& warp, size_t stride) const {
  Fit fit{.warp = warp, .matches = {}};
  if (stride != kSearchStride) fit.matches.reserve(landmarks_.size());
  size_t usable = 0;
  size_t shown = 0;
  size_t agreeing = 0;
  for (size_t index = 0; index < landmarks_.size(); index += stride) {
    const Landmark& landmark = landmarks_[index];
    if (landmark.contrast < kStabilizer.least_contrast_levels) continue;
    ++usable;
    std::optional<Pattern> seen = Sample(picture, warp, landmark.pixel);
    if (!seen) continue;
    ++shown;
    const float scale = 1 / Centre(*seen);
    const float correlation =
        scale * std::inner_product(seen->begin(), seen->end(), landmark.pattern.begin(), 0.0F);
    if (correlation > kStabilizer.least_correlation) ++agreeing;
    if (correlation < 0.5F || stride == kSearchStride) continue;
    const float weight = 1 / (1.03F - correlation);
    Match& match = fit.matches.emplace_back(Match{landmark.pixel, {}, {}});
    for (size_t i = 0; i < kPatchPoints; ++i) {
      const cv::Vec2f slope(landmark.slope_x[i], landmark.slope_y[i]);
      match.normal += weight * slope * slope.t();
      match.pull += weight * (landmark.pattern[i] - scale * (*seen)[i]) * slope;
    }
  }
  // Too few landmarks, as in fog or at dusk, are no evidence of another view.
  if (usable * stride < kStabilizer.fewest_landmarks)
    return {.warp = Warp(), .agreement = 1, .has_landmarks = false, .matches = {}};
  fit.agreement = ToFloat(agreeing) / std::max(ToFloat(shown), 0.7F * ToFloat(usable));
  return fit;
}

Stabilizer::Fit Stabilizer::Refine(const cv::Mat3b& picture, const Warp& start, size_t stride) const {
  constexpr int kMostSteps = 8;
  constexpr double kSettledStep = 0.08;  // Over the spacing.
  // Gauss and Newton's steps, in the eight freedoms of a homography about the picture's centre.
  const double radius_px = std::hypot(picture.cols, picture.rows) / 2;
  const cv::Matx33d pixel_from_centred(radius_px, 0, picture.cols / 2.0, 0, radius_px, picture.rows / 2.0, 0,
                                       0, 1);
  Fit fit = FitAt(picture, start, stride);
  for (int round = 0; round < kMostSteps && !fit.matches.empty(); ++round) {
    cv::Matx<float, 8, 8> normal;
    cv::Vec<float, 8> pull;
    for (const Match& match : fit.matches) {
      const auto x = ToFloat((match.pixel.x - pixel_from_centred(0, 2)) / radius_px);
      const auto y = ToFloat((match.pixel.y - pixel_from_centred(1, 2)) / radius_px);
      const cv::Matx<float, 2, 8> flow(1, 0, x, y, 0, 0, -x * x, -x * y, 0, 1, 0, 0, x, y, -x * y, -y * y);
      normal += flow.t() * match.normal * flow;
      pull += flow.t() * match.pull;
    }
    // What the landmarks leave open stays as it was.
    const float damping = 1e-3F + kStabilizer.damping * (normal(0, 0) + normal(1, 1));
    for (int i = 0; i < 8; ++i) normal(i, i) += damping;
    const cv::Vec<double, 8> step = cv::Vec<double, 8>(normal.solve(pull, cv::DECOMP_CHOLESKY)) / radius_px;
    const cv::Matx33d change(1 + step[2], step[3], step[0], step[4], 1 + step[5], step[1], step[6], step[7],
                             1);
    const Warp next(fit.warp.matrix() * pixel_from_centred * change * pixel_from_centred.inv());
    if (cv::norm(step) * radius_px < kSettledStep * spacing_px_) {
      fit.warp = next;
      break;
    }
    fit = FitAt(picture, next, stride);
  }
  return fit;
}

std::optional<Warp> Stabilizer::Leap(const cv::Mat3b& picture) const {
  const cv::Size size(192, 120);
  const auto small = [&](const cv::Mat& whole) {
    cv::Mat result;
    cv::resize(whole, result, size);
    if (result.channels() == 3) cv::extractChannel(result, result, 1);
    result.convertTo(result, CV_32F);
    cv::blur(result, result, {2, 2});
    return result;
  };
  cv::Mat window;
  cv::createHanningWindow(window, size, CV_32F);
  const cv::Point2d shift = cv::phaseCorrelate(small(last_picture_), small(picture), window);
  const cv::Point2d shift_px(shift.x * picture.cols / size.width, shift.y * picture.rows / size.height);
  if (!(cv::norm(shift_px) > spacing_px_ / 2.0 &&
        cv::norm(shift_px) < kStabilizer.widest_leap * ToFloat(picture.cols)))
    return std::nullopt;
  return Warp(Warp(shift_px).matrix() * last_warp_.matrix());
}

Warp Stabilizer::Search(const cv::Mat3b& picture) const {
  const int reach = Nearest(kStabilizer.widest_sway * ToFloat(picture.cols / spacing_px_));
  Warp best = last_warp_;
  float best_agreement = 0;
  for (int y = -reach; y <= reach; ++y) {
    for (int x = -reach; x <= reach; ++x) {
      const Warp warp(Warp(cv::Point(x, y) * spacing_px_).matrix() * last_warp_.matrix());
      const float agreement = FitAt(picture, warp, kSearchStride).agreement;
      if (agreement > best_agreement) std::tie(best, best_agreement) = std::pair(warp, agreement);
    }
  }
  return best;
}

Warp Stabilizer::Simplified(const Fit& fit) const {
  if (fit.matches.empty()) return fit.warp;
  cv::Point2d sum;
  double squares = 0;
  for (const Match& match : fit.matches) {
    const cv::Point2d flow = fit.warp(match.pixel) - match.pixel;
    sum += flow;
    squares += flow.dot(flow);
  }
  const auto count = static_cast<double>(fit.matches.size());
  const cv::Point2d shift_px = sum / count;
  if (squares / count - shift_px.dot(shift_px) > Square(kStabilizer.least_bend * ToFloat(spacing_px_)))
    return fit.warp;
  return cv::norm(shift_px) > kStabilizer.least_shift_px ? Warp(shift_px) : Warp();
}

Alignment Stabilizer::Align(const cv::Mat3b& picture) {
  for (size_t i = 0; i < kBlocksRenewedPerFrame; ++i) {
    // A stride without a factor in common with the count scatters the renewals over the picture.
    ChooseLandmark(next_block_ = (next_block_ + 45) % landmarks_.size());
  }
  Fit fit;
  const auto is_poor = [&] {
    return fit.agreement <
           std::max(kStabilizer.least_view_agreement, kStabilizer.good_agreement * last_agreement_);
  };
  const auto try_from = [&](const std::optional<Warp>& start) {
    if (!start) return;
    if (Fit other = Refine(picture, *start, 1); other.agreement > fit.agreement) fit = std::move(other);
  };
  const bool was_still = last_warp_.IsIdentity() && last_step_.IsIdentity();
  if (was_still) fit = Refine(picture, Warp(), kStillStride);
  if (!was_still || is_poor() || !Simplified(fit).IsIdentity()) {
    // A pan goes on at its pace unless it is stopped, whereas a sway is as likely to turn back.
    const cv::Point2f centre(ToFloat(picture.cols) / 2, ToFloat(picture.rows) / 2);
    const bool is_panning = cv::norm(last_step_(centre) - centre) > spacing_px_;
    fit = Refine(picture, is_panning ? Warp(last_step_.matrix() * last_warp_.matrix()) : last_warp_, 1);
    if (is_panning && fit.agreement < last_agreement_) try_from(last_warp_);
  }
  if (is_poor()) try_from(Search(picture));
  if (is_poor()) try_from(Leap(picture));

  Alignment alignment{Simplified(fit)};
  if (!alignment.warp.IsIdentity()) {
    alignment.travel = (lens_ ? TurnOf(alignment.warp, *lens_, picture.size()).misfit_px
                              : FocalOf(alignment.warp, picture.size()).misfit_px) /
                       std::hypot(picture.cols, picture.rows);
  }
  // A camera that travels on may chance to match by the far scenery alone, so a lost view needs more to
  // return.
  const float least_agreement =
      is_lost_ && !alignment.warp.Shift() ? kStabilizer.sure_agreement : kStabilizer.least_view_agreement;
  const bool was_lost = is_lost_;
  is_lost_ = !(fit.agreement >= least_agreement && alignment.travel < kStabilizer.most_travel);
  if (is_lost_) {
    last_step_ = Warp();
    return {.warp = Warp(), .same_view = false};
  }
  alignment.is_sure = fit.has_landmarks && fit.agreement >= kStabilizer.sure_agreement;
  last_picture_ = picture;
  if (!was_lost) last_step_ = Warp(alignment.warp.matrix() * last_warp_.Inverse().matrix());
  last_warp_ = alignment.warp;
  last_agreement_ = fit.agreement;
  return alignment;
}

}  // namespace gnomon
