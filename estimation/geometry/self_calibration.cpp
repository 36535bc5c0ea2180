#include "estimation/geometry/self_calibration.h"

#include <Eigen/LU>
#include <utility>

#include "estimation/geometry/solver_options.h"

namespace gnomon {
namespace {

double SignificanceOf(std::span<const VanishingPoint> points) {
  double sum = 0;
  for (const VanishingPoint& point : points) sum += point.significance;
  return sum;
}

double DoubtOf(const SolvedCamera& camera) {
  return camera.deviations.focal_log + camera.deviations.height_log + camera.deviations.horizon;
}

}  // namespace

SelfCalibration::SelfCalibration(const Rig& rig) : ignore_(rig.ignore) {
  evidence_.picture = rig.size;
  evidence_.intrinsics = rig.intrinsics;
  evidence_.pose = rig.pose;
  evidence_.known_lengths = rig.known_lengths;
  if (rig.pose.pitch_deg && !rig.pose.roll_deg) evidence_.pose.roll_deg = 0;
  if (rig.sun && !rig.pose.heading_deg) evidence_.pose.heading_deg = 0;
}

std::optional<SolvedCamera> SelfCalibration::Update(const Background& background, const FigureTracks& tracks,
                                                    const std::optional<SkyAngles>& sun, Seconds age) {
  if (evidence_.intrinsics && evidence_.pose.pitch_deg && evidence_.pose.height_m) return std::nullopt;
  const auto new_figures = static_cast<double>(tracks.kept_count() - solved_figures_);
  // The few figures that come after many scraps may be the only good ones.
  const bool has_grown =
      new_figures > (kSolver.evidence_growth - 1) * static_cast<double>(solved_figures_) + 2 ||
      (new_figures > 0 && age > kSolver.evidence_growth * solved_at_ + kSolver.shortest_wait);
  bool is_due = established_ ? tracks.ended_trust() >= trust_due_ : has_grown;
  is_due |= std::exchange(has_news_, false);
  if (age >= lines_due_) {
    lines_due_ = std::max(kSolver.lines_again_after, age * kSolver.lines_age_growth);
    std::vector<VanishingPoint> points = FindVanishingPoints(background.plane(1), ignore_);
    if (!evidence_.skyline) evidence_.skyline = FindSkylineDip(background, ignore_);
    if (SignificanceOf(points) > SignificanceOf(evidence_.vanishing_points)) {
      evidence_.vanishing_points = std::move(points);
      is_due = true;
    }
  }
  if (!is_due) return std::nullopt;

  solved_figures_ = tracks.kept_count();
  solved_at_ = age;
  trust_due_ = tracks.ended_trust() + kFigure.most_tracks;
  evidence_.tracks = tracks.Tracks();
  evidence_.sun = sun;
  const SolvedCamera solved = SolveCamera(evidence_);
  if (established_ && DoubtOf(solved) >= DoubtOf(*established_)) return std::nullopt;
  if (established_ || tracks.ended_trust() >= kFigure.most_tracks) established_ = solved;
  return solved;
}

void SelfCalibration::ObserveFocal(double focal_px, double deviation_log) {
  if (!(deviation_log < kSolver.focal_deviation_log)) return;
  const double weight = 1 / (deviation_log * deviation_log);
  // Solving again is costly, and moves what stands in the picture.
  has_news_ |= std::ilogb(evidence_.turn_weight + weight) / 2 != std::ilogb(evidence_.turn_weight + 1) / 2;
  evidence_.turn_weight += weight;
  evidence_.turn_focal_log +=
      (std::log(focal_px) - evidence_.turn_focal_log) * weight / evidence_.turn_weight;
}

void SelfCalibration::Turn(const cv::Matx33d& new_from_old, const PartialPose& stated,
                           const std::optional<SolvedCamera>& solved) {
  evidence_.pose = stated;
  if (established_) established_ = solved;

  const Eigen::Matrix3d centred = CentredFromPixel(evidence_.picture);
  const Eigen::Matrix3d turn =
      centred * Eigen::Map<const Eigen::Matrix3d>(new_from_old.val).transpose() * centred.inverse();
  for (VanishingPoint& seen : evidence_.vanishing_points) {
    const Eigen::Matrix3d scaled = turn / (turn * seen.point).norm();
    seen.point = scaled * seen.point;
    seen.covariance = scaled * seen.covariance * scaled.transpose();
  }
  if (evidence_.skyline) {
    const cv::Point3d dip = new_from_old * evidence_.skyline->pixel;
    constexpr double kLeastDepthRatio = 0.3;  // With less, it is about to pass behind the camera.
    evidence_.skyline->pixel = cv::Point2d(dip.x, dip.y) / dip.z;
    if (dip.z < kLeastDepthRatio) evidence_.skyline.reset();
  }
  // Known lengths hold for the first view, and live on in the camera that they gave.
  if (!evidence_.known_lengths.empty() && solved) {
    evidence_.known_lengths.clear();
    established_ = solved;
  }
}

void SelfCalibration::Recall(const SolvedCamera& camera) {
  established_ = camera;
  has_news_ = false;
}

}  // namespace gnomon
