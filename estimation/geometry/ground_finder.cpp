#include "estimation/geometry/ground_finder.h"

#include <Eigen/LU>
#include <opencv2/core.hpp>

#include "estimation/numbers.h"

namespace gnomon {
namespace {

constexpr int kReadingsPerSide = 32;
constexpr int kFirstTrials = 200;
/// A few more each time let a better plane win, once the lorry that hid it has left.
constexpr int kLaterTrials = 4;

}  // namespace

GroundFinder::GroundFinder(const Rig& rig)
    : intrinsics_(rig.intrinsics.value()),
      depth_disparity_(ToFloat(intrinsics_.fx * rig.baseline_m.value())),
      ignore_(rig.ignore) {}

bool GroundFinder::CouldBeGround(const Eigen::Vector3f& plane) const {
  if (!plane.allFinite() || plane.isZero()) return false;
  // A wall ahead would be the ground of a camera that looks straight down: hence the limit on pitch.
  const Pose pose = PoseOver({-plane.normalized(), depth_disparity_ / plane.norm()});
  return pose.pitch_deg > -62 && pose.pitch_deg < 25 && std::abs(pose.roll_deg) < 35 && pose.height_m > 0.2;
}

float GroundFinder::Support(const Eigen::Vector3f& plane) const {
  float support = 0;
  for (const Reading& reading : readings_) {
    const float above = (reading.disparity_px - plane.dot(reading.ray)) * reading.per_tolerance;
    // Things stand on the ground, but little lies under it.
    support += above < -4 ? -0.2F : std::max(0.0F, 1 - Square(above));
  }
  return support;
}

Eigen::Vector3f GroundFinder::Polish(Eigen::Vector3f plane) const {
  for (const float reach : {2.0F, 1.0F, 1.0F}) {
    Eigen::Matrix3f normal = Eigen::Matrix3f::Identity() * 1e-4F;
    Eigen::Vector3f pull = Eigen::Vector3f::Zero();
    for (const Reading& reading : readings_) {
      const float above_px = reading.disparity_px - plane.dot(reading.ray);
      const float closeness = std::max(0.0F, 1 - Square(above_px * reading.per_tolerance / reach));
      const Eigen::Vector3f weighted = Square(closeness * reading.per_tolerance) * reading.ray;
      normal += weighted * reading.ray.transpose();
      pull += weighted * above_px;
    }
    plane += normal.inverse() * pull;
  }
  return plane;
}

std::optional<GroundPlane> GroundFinder::Find(const cv::Mat1f& disparity_px,
                                              const std::optional<GroundPlane>& last) {
  readings_.clear();
  for (int row = 0; row < kReadingsPerSide; ++row) {
    for (int column = 0; column < kReadingsPerSide; ++column) {
      // Staggered, so that the readings do not share a few rows and their rounding.
      const cv::Point pixel((2 * column + 1) * disparity_px.cols / (2 * kReadingsPerSide),
                            (8 * row + column % 8) * disparity_px.rows / (8 * kReadingsPerSide));
      if (disparity_px(pixel) < 1 || (!ignore_.empty() && ignore_(pixel) != 0)) continue;
      readings_.push_back({{ToFloat((pixel.x - intrinsics_.cx) / intrinsics_.fx),
                            ToFloat((pixel.y - intrinsics_.cy) / intrinsics_.fy), 1},
                           disparity_px(pixel),
                           1 / (kGeometry.plane_noise_px + kGeometry.camber * disparity_px(pixel))});
    }
  }
  constexpr float kLeastSupport = kGeometry.least_ground_share * kReadingsPerSide * kReadingsPerSide;
  if (ToFloat(readings_.size()) < kLeastSupport) return std::nullopt;

  Eigen::Vector3f best = Eigen::Vector3f::Zero();
  if (last) best = -last->normal_in_camera * depth_disparity_ / last->distance_m;
  float best_support = last ? Support(best) : 0;
  cv::RNG random(++seed_);
  for (int trial = 0; trial < (last ? kLaterTrials : kFirstTrials); ++trial) {
    Eigen::Matrix3f rays;
    Eigen::Vector3f disparities;
    for (int corner = 0; corner < 3; ++corner) {
      // From the lower half, which is mostly ground.
      const Reading& reading = readings_[readings_.size() - 1 - random.next() % (readings_.size() / 2)];
      rays.row(corner) = reading.ray;
      disparities[corner] = reading.disparity_px;
    }
    const Eigen::Vector3f plane = rays.inverse() * disparities;
    if (!CouldBeGround(plane)) continue;
    const float support = Support(plane);
    if (support > best_support) std::tie(best, best_support) = std::pair(plane, support);
  }
  if (best_support <= 0) return std::nullopt;
  best = Polish(best);
  if (!CouldBeGround(best) || Support(best) < kLeastSupport) return std::nullopt;
  return GroundPlane{-best.normalized(), depth_disparity_ / best.norm()};
}

}  // namespace gnomon
