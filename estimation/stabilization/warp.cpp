#include "estimation/stabilization/warp.h"

#include <cstring>
#include <opencv2/core.hpp>

#include "camera/remap.h"
#include "estimation/kernels.h"
#include "estimation/numbers.h"

namespace gnomon {
namespace {

/// Several times quicker than a general warp. It has at p what `picture` has at p + shift.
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

}  // namespace

Warp::Warp(const cv::Matx33d& frame_from_view)
    : matrix_(frame_from_view * (1 / std::cbrt(cv::determinant(frame_from_view)))) {}

std::optional<cv::Point2f> Warp::Shift() const {
  const cv::Point2f shift_px(ToFloat(matrix_(0, 2)), ToFloat(matrix_(1, 2)));
  return matrix_ == Warp(shift_px).matrix_ ? std::optional(shift_px) : std::nullopt;
}

Warp Warp::Inverse() const {
  const std::optional<cv::Point2f> shift_px = Shift();
  return shift_px ? Warp(-*shift_px) : Warp(matrix_.inv());
}

cv::Range Warp::Shown(int row, cv::Size size) const {
  const cv::Vec3d start = matrix_ * cv::Vec3d(0, row, 1);
  const cv::Vec3d step = matrix_ * cv::Vec3d(1, 0, 0);
  double first = 0;
  double last = size.width - 1;
  for (const cv::Vec3d& edge :
       {cv::Vec3d(1, 0, 0.5), {0, 1, 0.5}, {-1, 0, size.width - 0.5}, {0, -1, size.height - 0.5}}) {
    const double inside = edge.dot(start);
    const double rate = edge.dot(step);
    if (rate > 0) first = std::max(first, -inside / rate);
    if (rate < 0) last = std::min(last, -inside / rate);
    if (rate == 0 && inside < 0) return {0, 0};
  }
  return first <= last ? cv::Range(cvCeil(first), cvFloor(last) + 1) : cv::Range(0, 0);
}

void Warp::ForEachRun(cv::Size size, const std::function<void(cv::Point, cv::Point, int)>& take) const {
  constexpr int kStraightPx = 64;  // Over so many pixels, the shift changes at an even rate.
  for (int y = 0; y < size.height; ++y) {
    const cv::Range shown = Shown(y, size);
    for (int first = shown.start; first < shown.end; first += kStraightPx) {
      const int end = std::min(first + kStraightPx, shown.end);
      const auto shift_at = [&](int x) { return (*this)(cv::Point(x, y)) - cv::Point2f(cv::Point(x, y)); };
      const cv::Point2f start = shift_at(first);
      const cv::Point2f rate = (shift_at(end) - start) / ToFloat(end - first);
      const cv::Point2f pixels_per_step(1 / (std::abs(rate.x) + 1e-6F), 1 / (std::abs(rate.y) + 1e-6F));
      for (int x = first; x < end;) {
        const cv::Point2f shift = start + ToFloat(x - first) * rate;
        const cv::Point whole(shift);
        // The run ends where the shift rounds to another pixel.
        const cv::Point2f rest = cv::Point2f(whole) - shift;
        const float reach = std::min((0.5F + (rate.x < 0 ? -rest.x : rest.x)) * pixels_per_step.x,
                                     (0.5F + (rate.y < 0 ? -rest.y : rest.y)) * pixels_per_step.y);
        const int count = std::min(end - x, 1 + static_cast<int>(reach));
        take({x, y},
             {std::clamp(x + whole.x, 0, size.width - count), std::clamp(y + whole.y, 0, size.height - 1)},
             count);
        x += count;
      }
    }
  }
}

double Warp::LostShare(cv::Size size) const {
  const int stride = size.height / 100 + 1;
  double shown = 0;
  double all = 0;
  for (int row = 0; row < size.height; row += stride, all += size.width) shown += Shown(row, size).size();
  return 1 - shown / all;
}

cv::Mat3b Warp::Picture(const cv::Mat3b& picture) const {
  if (IsIdentity()) return picture;
  if (const std::optional<cv::Point2f> shift_px = Shift()) return ShiftPicture(picture, *shift_px);
  return WarpPerspective(picture, matrix_);
}

cv::Mat Warp::Map(const cv::Mat& map, double outside) const {
  const std::optional<cv::Point2f> shift_px = Shift();
  const cv::Point whole(shift_px.value_or(cv::Point2f()));
  if (map.empty() || (shift_px && whole == cv::Point())) return map;
  cv::Mat warped(map.size(), map.type(), cv::Scalar::all(outside));
  const size_t bytes = map.elemSize();
  ForEachRun(map.size(), [&](cv::Point in_view, cv::Point in_frame, int count) {
    std::memcpy(warped.ptr(in_view.y, in_view.x), map.ptr(in_frame.y, in_frame.x),
                bytes * static_cast<size_t>(count));
  });
  return warped;
}

DisparityMap Warp::Disparity(const DisparityMap& disparity) const {
  DisparityMap warped = Map(disparity);
  if (Shift()) return warped;
  const auto per_column = ToFloat(matrix_(2, 0));
  for (int y = 0; y < warped.rows; ++y) {
    const auto first = ToFloat(DepthRatio({0, ToFloat(y)}));
    std::uint16_t* row = warped[y];
    for (int x = 0; x < warped.cols; ++x)
      row[x] = static_cast<std::uint16_t>(
          std::clamp(ToFloat(row[x]) * (first + per_column * ToFloat(x)) + 0.5F, 0.0F, 65535.0F));
  }
  return warped;
}

Turn TurnOf(const Warp& warp, const Intrinsics& lens, cv::Size size) {
  const auto ray_of = [&](cv::Point2f pixel) {
    return cv::normalize(cv::Vec3d((pixel.x - lens.cx) / lens.fx, (pixel.y - lens.cy) / lens.fy, 1));
  };
  std::array<std::pair<cv::Vec3d, cv::Vec3d>, 9> rays;
  cv::Matx33d correlation;
  for (size_t i = 0; i < rays.size(); ++i) {
    const cv::Point2f pixel(ToFloat(size.width) * (0.15F + 0.35F * ToFloat(i % 3)),
                            ToFloat(size.height) * (0.15F + 0.35F * std::floor(ToFloat(i) / 3)));
    rays[i] = {ray_of(pixel), ray_of(warp(pixel))};
    correlation += rays[i].second * rays[i].first.t();
  }
  // Kabsch's method.
  cv::Matx31d values;
  cv::Matx33d left;
  cv::Matx33d right;
  cv::SVD::compute(correlation, values, left, right);
  const cv::Matx33d rotation = left * right;
  double squares = 0;
  for (const auto& [in_view, in_frame] : rays) {
    const cv::Vec3d turned = rotation * in_view;
    squares += cv::normL2Sqr<double, double>((turned / turned[2] - in_frame / in_frame[2]).val, 2);
  }
  return {Eigen::Map<const Eigen::Matrix3d>(rotation.val).transpose().cast<float>(),
          lens.fx * std::sqrt(squares / rays.size())};
}

FocalByTurn FocalOf(const Warp& warp, cv::Size size) {
  constexpr double kShortest = 0.25;  // In diagonals.
  constexpr double kLongest = 6;
  const double diagonal_px = std::hypot(size.width, size.height);
  const auto square_misfit = [&](double bending) {
    const double focal_px = diagonal_px / std::sqrt(bending);
    return std::pow(
        TurnOf(warp, {focal_px, focal_px, (size.width - 1) / 2.0, (size.height - 1) / 2.0}, size).misfit_px,
        2);
  };
  // A turn bends the picture in proportion to 1 / f², so over that the misfit's square is nearly a parabola.
  double bending = 2;
  double curvature = 0;
  for (int round = 0; round < 2; ++round) {
    const double step = bending / 4;
    const double less = square_misfit(bending - step);
    const double more = square_misfit(bending + step);
    curvature = std::max(1e-9, (less + more - 2 * square_misfit(bending)) / (2 * step * step));
    bending = std::clamp(bending - (more - less) / (4 * step * curvature), 1 / (kLongest * kLongest),
                         1 / (kShortest * kShortest));
  }
  const double misfit_px = std::sqrt(square_misfit(bending));
  const double error_px = std::hypot(misfit_px, kStabilizer.warp_deviation * diagonal_px);
  return {diagonal_px / std::sqrt(bending), error_px / std::sqrt(curvature) / (2 * bending), misfit_px};
}

}  // namespace gnomon
