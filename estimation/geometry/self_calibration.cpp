#include "estimation/geometry/self_calibration.h"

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

std::optional<SolvedCamera> SelfCalibration::Update(const cv::Mat1f& levels, const FigureTracks& tracks,
                                                    const std::optional<SkyAngles>& sun, Seconds age) {
  if (evidence_.intrinsics && evidence_.pose.pitch_deg && evidence_.pose.height_m) return std::nullopt;
  bool is_due = established_ ? tracks.ended_trust() >= trust_due_ : tracks.kept_count() >= figures_due_;
  if (age >= lines_due_) {
    lines_due_ = std::max(kSolver.lines_again_after, age * kSolver.lines_age_growth);
    std::vector<VanishingPoint> points = FindVanishingPoints(levels, ignore_);
    if (SignificanceOf(points) > SignificanceOf(evidence_.vanishing_points)) {
      evidence_.vanishing_points = std::move(points);
      is_due = true;
    }
  }
  if (!is_due) return std::nullopt;

  figures_due_ = static_cast<size_t>(kSolver.evidence_growth * static_cast<double>(tracks.kept_count())) + 3;
  trust_due_ = tracks.ended_trust() + kFigure.most_tracks;
  evidence_.tracks = tracks.Tracks();
  evidence_.sun = sun;
  const SolvedCamera solved = SolveCamera(evidence_);
  if (established_ && DoubtOf(solved) >= DoubtOf(*established_)) return std::nullopt;
  if (established_ || tracks.ended_trust() >= kFigure.most_tracks) established_ = solved;
  return solved;
}

void SelfCalibration::Recall(const SolvedCamera& camera) { established_ = camera; }

}  // namespace gnomon
