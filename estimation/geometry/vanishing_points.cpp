#include "estimation/geometry/vanishing_points.h"

#include <Eigen/Eigenvalues>
#include <Eigen/Geometry>
#include <opencv2/imgproc.hpp>
#include <span>

#include "estimation/daylight/light.h"
#include "estimation/geometry/solver_options.h"
#include "estimation/numbers.h"

namespace gnomon {
namespace {

constexpr double kInlierDeviations = 2.5;

struct Segment {
  Eigen::Vector3d line;
  Eigen::Vector2d middle;
  double deviation;  ///< Of its direction, in radians.
  double chance;     ///< That it points at any one place by accident.
  double surprise;   ///< The negative logarithm of that.

  /// The variance of `line` times a point that the segment aims at.
  double VarianceAt(const Eigen::Vector3d& point) const {
    return deviation * deviation * (point.head<2>() - middle * point.z()).squaredNorm() + 1e-12;
  }
  /// 1 if it aims right at a point, and 0 from kInlierDeviations on.
  double Aim(const Eigen::Vector3d& point) const {
    const double miss = line.dot(point);
    return std::max(0.0, 1 - miss * miss / (kInlierDeviations * kInlierDeviations * VarianceAt(point)));
  }
};

std::vector<Segment> SegmentsOf(const cv::Mat1f& levels, const cv::Mat1b& ignore) {
  const int factor = cvCeil(std::sqrt(levels.size().area() / double{kLines.most_pixels}));
  const cv::Size size = levels.size() / factor;
  if (ToFloat(std::min(size.width, size.height)) < 2 * kLines.shortest_px) return {};
  cv::Mat small;
  levels.convertTo(small, CV_8U);
  cv::resize(small, small, size, 0, 0, cv::INTER_AREA);
  std::vector<cv::Vec4f> found;
  cv::createLineSegmentDetector()->detect(small, found);

  const Eigen::Matrix3d centred_from_pixel = CentredFromPixel(size);
  const cv::Rect2f inner(kLines.border_px, kLines.border_px, ToFloat(size.width) - 2 * kLines.border_px,
                         ToFloat(size.height) - 2 * kLines.border_px);
  std::vector<Segment> segments;
  for (const cv::Vec4f& ends : found) {
    const cv::Point2f middle((ends[0] + ends[2]) / 2, (ends[1] + ends[3]) / 2);
    const float length_px = std::hypot(ends[2] - ends[0], ends[3] - ends[1]);
    if (length_px < kLines.shortest_px || !inner.contains(middle)) continue;
    // Captions and masks have edges too.
    const auto is_ignored = [&] {
      return cv::countNonZero(ignore(cv::Rect(cv::Point(middle * factor) - cv::Point(2, 2) * factor,
                                              cv::Size(5, 5) * factor))) > 0;
    };
    if (!ignore.empty() && is_ignored()) continue;
    const Eigen::Vector3d from = centred_from_pixel * Eigen::Vector3d(ends[0], ends[1], 1);
    const Eigen::Vector3d to = centred_from_pixel * Eigen::Vector3d(ends[2], ends[3], 1);
    const double deviation = std::hypot(2 * kLines.end_deviation_px / length_px, kLines.bend);
    const double chance = 2 * kInlierDeviations * deviation / std::numbers::pi;
    segments.push_back({from.cross(to) / (to - from).norm(), (from + to).head<2>() / 2, deviation, chance,
                        -std::log(chance)});
  }
  std::ranges::stable_sort(segments, {}, &Segment::deviation);
  if (segments.size() > kLines.most_segments) segments.resize(kLines.most_segments);
  return segments;
}

double SupportOf(std::span<const Segment> segments, const Eigen::Vector3d& point) {
  double support = 0;
  for (const Segment& segment : segments) support += segment.surprise * segment.Aim(point);
  return support;
}

/// Least squares over the segments that aim near `start`.
VanishingPoint RefinePoint(std::span<const Segment> segments, const Eigen::Vector3d& start) {
  constexpr int kRounds = 4;
  constexpr double kLeastInformation = 4;  // Segments on one line leave the point anywhere along it.
  VanishingPoint result{start, Eigen::Matrix3d::Zero()};
  Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> axes;
  for (int round = 0; round < kRounds; ++round) {
    Eigen::Matrix3d information = Eigen::Matrix3d::Zero();
    for (const Segment& segment : segments) {
      information += segment.Aim(result.point) / segment.VarianceAt(result.point) * segment.line *
                     segment.line.transpose();
    }
    result.point = axes.computeDirect(information).eigenvectors().col(0);
  }
  for (const int axis : {1, 2}) {
    result.covariance += axes.eigenvectors().col(axis) * axes.eigenvectors().col(axis).transpose() /
                         std::max(kLeastInformation, axes.eigenvalues()[axis]);
  }
  // Any two segments meet, so they are no support.
  constexpr double kMeanAim = 2.0 / 3;
  double by_chance = 0;
  double variance = 4;
  int aiming = 0;
  for (const Segment& segment : segments) {
    by_chance += kMeanAim * segment.chance * segment.surprise;
    variance += kMeanAim * segment.chance * segment.surprise * segment.surprise;
    aiming += segment.Aim(result.point) > 0 ? 1 : 0;
  }
  const double support = SupportOf(segments, result.point) * (1 - 2.0 / std::max(2, aiming));
  result.significance = (support - by_chance) / std::sqrt(variance);
  return result;
}

/// RANSAC over pairs of segments, the long ones more often.
template <typename Admits>
VanishingPoint BestPoint(std::span<const Segment> segments, Admits admits, cv::RNG& random) {
  if (segments.size() < 3) return {};
  const auto draw = [&]() -> const Segment& {
    return segments[static_cast<size_t>(Square(random.uniform(0.0F, 0.999F)) * ToFloat(segments.size()))];
  };
  Eigen::Vector3d best = Eigen::Vector3d::Zero();
  double most_support = 0;
  for (int trial = 0; trial < kLines.trials; ++trial) {
    const Segment& first = draw();
    const Eigen::Vector3d point = first.line.cross(draw().line).normalized();
    if (point.isZero() || !admits(point)) continue;
    if (const double support = SupportOf(segments, point); support > most_support)
      std::tie(best, most_support) = std::pair(point, support);
  }
  return most_support > 0 ? RefinePoint(segments, best) : VanishingPoint();
}

}  // namespace

Eigen::Matrix3d CentredFromPixel(cv::Size picture) {
  const double scale = 1 / std::hypot(picture.width, picture.height);
  Eigen::Matrix3d centred_from_pixel;
  centred_from_pixel << scale, 0, -scale * (picture.width - 1) / 2, 0, scale,
      -scale * (picture.height - 1) / 2, 0, 0, 1;
  return centred_from_pixel;
}

std::vector<VanishingPoint> FindVanishingPoints(const cv::Mat1f& levels, const cv::Mat1b& ignore) {
  std::vector<Segment> segments = SegmentsOf(levels, ignore);
  std::vector<VanishingPoint> points;
  cv::RNG random;
  const auto take = [&](const VanishingPoint& found) {
    if (!(found.significance >= kLines.least_significance)) return false;
    points.push_back(found);
    std::erase_if(segments, [&](const Segment& segment) { return segment.Aim(found.point) > 0; });
    return true;
  };

  // Upright edges are often few, and would be lost among the rest.
  std::vector<Segment> steep;
  std::ranges::copy_if(segments, std::back_inserter(steep), [](const Segment& segment) {
    return std::abs(segment.line.y()) < std::sin(Radians(kLines.steepest_lean_deg));
  });
  const auto is_far_above_or_below = [](const Eigen::Vector3d& point) {
    return std::abs(point.y()) > std::max(0.6 * std::abs(point.z()), 5 * std::abs(point.x()));
  };
  take(BestPoint(steep, is_far_above_or_below, random));
  const auto any = [](const Eigen::Vector3d& /*point*/) { return true; };
  while (points.size() < kLines.most_points && take(BestPoint(segments, any, random))) {
  }
  std::ranges::sort(points, std::greater(), &VanishingPoint::significance);
  return points;
}

}  // namespace gnomon
