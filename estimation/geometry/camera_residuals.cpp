#include "estimation/geometry/camera_residuals.h"

#include <Eigen/Geometry>
#include <Eigen/LU>

#include "estimation/daylight/light.h"
#include "estimation/geometry/solver_options.h"

namespace gnomon {
namespace {

/// What counts for a figure that a camera cannot explain at all, such as one above the horizon.
constexpr double kImpossibleDeviations = 30;
constexpr double kSteepestHorizon = 1.55;
constexpr double kRootOfTwoPi = 2.5066;

/// Several times quicker than std::hypot, which guards against overflow.
double Hypot(double a, double b) { return std::sqrt(a * a + b * b); }

double DiagonalOf(cv::Size picture) { return Hypot(picture.width, picture.height); }

Intrinsics LensOf(const CameraEvidence& evidence, const Parameters& parameters) {
  const double focal_px =
      DiagonalOf(evidence.picture) * std::exp(std::clamp(parameters[kFocalLog], -3.0, 4.0));
  return evidence.intrinsics.value_or(Intrinsics{focal_px, focal_px, (evidence.picture.width - 1) / 2.0,
                                                 (evidence.picture.height - 1) / 2.0});
}

double PitchOf(const Parameters& parameters, double focal_diagonals) {
  return Degrees(std::atan(std::tan(std::clamp(parameters[kHorizon], -kSteepestHorizon, kSteepestHorizon)) /
                           focal_diagonals));
}

void AddUsualCamera(const CameraEvidence& evidence, const TrialCamera& camera, const Parameters& parameters,
                    std::vector<Residual>& residuals) {
  constexpr double kLongestShadow = 5;
  const double pitch_deg = PitchOf(parameters, camera.intrinsics.fy / DiagonalOf(evidence.picture));
  const double ground_share =
      0.5 - std::tan(Radians(pitch_deg)) * camera.intrinsics.fy / evidence.picture.height;
  for (const double deviations :
       {(parameters[kFocalLog] - std::log(kSolver.usual_focal_diagonals)) / kSolver.focal_deviation_log,
        (pitch_deg - kSolver.usual_pitch_deg) / kSolver.pitch_deviation_deg,
        Degrees(parameters[kRoll]) / kSolver.roll_deviation_deg,
        (parameters[kHeightLog] - std::log(kSolver.usual_height_m)) / kSolver.height_deviation_log,
        std::max(0.0, kSolver.least_ground_share - ground_share) / kSolver.ground_share_deviation,
        parameters[kShadowX] / kLongestShadow, parameters[kShadowY] / kLongestShadow})
    residuals.push_back({deviations, 1, Tails::kNormal});
}

void AddKnownLength(const KnownLength& known, const GroundCamera& view, std::vector<Residual>& residuals) {
  const auto add = [&](double miss_px) {
    residuals.push_back({miss_px / kSolver.known_length_deviation_px, 1, Tails::kLong});
  };
  const std::optional<Eigen::Vector3f> from = view.GroundAt(known.from_px);
  const std::optional<Eigen::Vector3f> to = view.GroundAt(known.to_px);
  const cv::Point2f span_px = known.to_px - known.from_px;
  const double length_px = cv::norm(span_px);
  if (!known.is_height) {
    add(from && to ? length_px * std::log((*to - *from).norm() / known.length_m) : length_px * 10);
  } else if (from) {
    // In logarithms and angles, so that a start which is far off still finds its way.
    const cv::Point2f seen_px =
        view.PixelOf(*from + Eigen::Vector3f(0, 0, ToFloat(known.length_m))) - cv::Point2f(known.from_px);
    add(length_px * std::log(cv::norm(seen_px) / length_px));
    add(length_px * std::atan2(seen_px.cross(span_px), seen_px.dot(span_px)));
  } else {
    add(length_px * 10);
    add(0);
  }
}

/// A person stands upright, and their shadow ends where the sun puts it.
void AddPosture(const Figure& person, const std::optional<Standing>& standing, const TrialCamera& camera,
                double weight, std::vector<Residual>& residuals) {
  if (!standing) {
    residuals.insert(residuals.end(), person.tip ? 3 : 1, {kImpossibleDeviations, weight});
    return;
  }
  const cv::Point2f foot = camera.view.PixelOf(standing->place);
  const cv::Point2f upright =
      camera.view.PixelOf(standing->place + Eigen::Vector3f(0, 0, standing->size)) - foot;
  const cv::Point2f axis = person.head - person.foot;
  const double height_px = cv::norm(axis);
  residuals.push_back({upright.cross(axis) / (cv::norm(upright) * height_px + 1e-6) /
                           Hypot(kSolver.lean_deviation, kSolver.outline_deviation_px / height_px),
                       weight});
  if (!person.tip) return;
  for (const float miss : TipMiss(person, *standing, camera.view, camera.shadow))
    residuals.push_back({miss, weight});
}

/// A mover has about the usual size, and keeps its own as it goes.
void AddTrack(const Track& track, const TrialCamera& camera, std::vector<Residual>& residuals) {
  const bool is_person = track[0].kind == Figure::Kind::kPerson;
  const auto count = static_cast<double>(track.size());
  const double trust = TrustIn(track);
  const double weight = trust * std::min(1.0, kSolver.looks_per_track / count);
  const auto scatter_log = [&](const Figure& figure) {
    return Hypot(is_person ? kSolver.gait_deviation_log : kSolver.aspect_deviation_log,
                 kSolver.outline_deviation_px / figure.box.height);
  };
  std::array<std::optional<double>, kFigure.most_per_track> sizes_log;
  for (size_t i = 0; i < track.size(); ++i) {
    const std::optional<Standing> standing = StandingOf(track[i], camera.view);
    if (standing) sizes_log[i] = std::log(standing->size);
    const double deviation_log = Hypot(
        is_person ? kSolver.person_deviation_log : kSolver.vehicle_deviation_log, scatter_log(track[i]));
    residuals.push_back({sizes_log[i] ? *sizes_log[i] / deviation_log : kImpossibleDeviations,
                         trust / count * (is_person ? kSolver.person_weight : kSolver.vehicle_weight)});
    if (is_person) AddPosture(track[i], standing, camera, weight / 2, residuals);
  }
  for (size_t early = 0, late = (track.size() + 1) / 2; late < track.size(); ++early, ++late) {
    const std::optional<double>&before = sizes_log[early], &after = sizes_log[late];
    residuals.push_back({before && after
                             ? (*after - *before) / Hypot(scatter_log(track[early]), scatter_log(track[late]))
                             : kImpossibleDeviations,
                         weight});
  }
}

/// Appends a residual, and returns how much likelier it is at 0 than if it could lie anywhere in `range`.
double AddNormal(double miss, double variance, double range, std::vector<Residual>& residuals) {
  residuals.push_back({miss / std::sqrt(variance), 1, Tails::kNormal});
  return std::log(range / (kRootOfTwoPi * std::sqrt(variance)) + 1);
}

double AddSkylineClaim(const SkylineDip& dip, double diagonal_px, const TrialCamera& camera,
                       std::vector<Residual>& residuals) {
  const double above_horizon = camera.view.Ray(dip.pixel).z() * camera.intrinsics.fy / diagonal_px;
  const double deviation = (kSkyline.below_deviation_diagonals + kSkyline.above_deviation_diagonals) / 2;
  const double stretch = deviation / (above_horizon > 0 ? kSkyline.below_deviation_diagonals
                                                        : kSkyline.above_deviation_diagonals);
  return (dip.is_blue ? kSkyline.blue_log_odds : kSkyline.white_log_odds) +
         AddNormal(above_horizon * stretch, deviation * deviation, 1, residuals);
}

double AddPointClaim(const CameraEvidence& evidence, const TrialCamera& camera, const Claim& claim,
                     std::vector<Residual>& residuals) {
  const Eigen::Matrix3d pixel_from_centred = CentredFromPixel(evidence.picture).inverse();
  const Eigen::Matrix3d ray_from_centred = camera.view.ray_from_pixel().cast<double>() * pixel_from_centred;
  const VanishingPoint& seen = evidence.vanishing_points[claim.first];
  const Eigen::Vector3d ray = ray_from_centred * seen.point;
  const double odds =
      std::min(kSolver.most_point_log_odds, (seen.significance - kLines.even_significance) / 2);
  if (claim.kind == Claim::Kind::kLevel) {
    const Eigen::Vector3d horizon = ray_from_centred.row(2).normalized();
    return odds + AddNormal(horizon.dot(seen.point),
                            horizon.dot(seen.covariance * horizon) +
                                std::pow(kSolver.horizon_deviation_diagonals, 2),
                            1, residuals);
  }
  if (claim.kind == Claim::Kind::kSquare) {
    const VanishingPoint& other = evidence.vanishing_points[claim.second];
    const Eigen::Vector3d other_ray = ray_from_centred * other.point;
    const double lengths = ray.norm() * other_ray.norm();
    const Eigen::Vector3d slope = ray_from_centred.transpose() * other_ray / lengths;
    const Eigen::Vector3d other_slope = ray_from_centred.transpose() * ray / lengths;
    return kSolver.square_log_odds +
           AddNormal(ray.dot(other_ray) / lengths,
                     slope.dot(seen.covariance * slope) + other_slope.dot(other.covariance * other_slope) +
                         std::pow(kSolver.square_deviation, 2),
                     2, residuals);
  }
  // Sideways, and then along the picture's columns; the two errors hardly depend on each other.
  const Eigen::Vector3d nadir = (ray_from_centred.inverse() * Eigen::Vector3d::UnitZ()).normalized();
  const Eigen::Vector3d along = nadir.cross(Eigen::Vector3d::UnitX()).normalized();
  double gain = odds;
  for (const Eigen::Vector3d& axis : {along, Eigen::Vector3d(along.cross(nadir))}) {
    gain +=
        AddNormal(axis.dot(seen.point),
                  axis.dot(seen.covariance * axis) + std::pow(kSolver.plumb_deviation, 2), 0.7, residuals);
  }
  return gain;
}

}  // namespace

TrialCamera::TrialCamera(const CameraEvidence& evidence, const Parameters& parameters)
    : intrinsics(LensOf(evidence, parameters)),
      pose{
          0,
          evidence.pose.pitch_deg.value_or(PitchOf(parameters, intrinsics.fy / DiagonalOf(evidence.picture))),
          evidence.pose.roll_deg.value_or(Degrees(parameters[kRoll])),
          evidence.pose.height_m.value_or(std::exp(std::clamp(parameters[kHeightLog], -3.0, 7.0)))},
      view(intrinsics, std::nullopt, LevelGroundUnder(pose)),
      shadow(parameters.tail<2>().cast<float>()) {}

Parameters UsualParameters(const CameraEvidence& evidence, double pitch_deg) {
  Parameters parameters = Parameters::Zero();
  parameters[kFocalLog] = std::log(kSolver.usual_focal_diagonals);
  parameters[kHorizon] = std::atan(std::tan(Radians(pitch_deg)) * LensOf(evidence, parameters).fy /
                                   DiagonalOf(evidence.picture));
  parameters[kHeightLog] = std::log(kSolver.usual_height_m);
  return parameters;
}

void AddPlainResiduals(const CameraEvidence& evidence, const Parameters& parameters,
                       std::vector<Residual>& residuals) {
  const TrialCamera camera(evidence, parameters);
  AddUsualCamera(evidence, camera, parameters, residuals);
  if (evidence.turn_weight > 0) {
    residuals.push_back({(std::log(camera.intrinsics.fx) - evidence.turn_focal_log) /
                             std::sqrt(1 / evidence.turn_weight + std::pow(kSolver.turn_deviation_log, 2)),
                         1, Tails::kNormal});
  }
  for (const KnownLength& known : evidence.known_lengths) AddKnownLength(known, camera.view, residuals);
  for (const Track& track : evidence.tracks) AddTrack(track, camera, residuals);
}

double AddClaimResiduals(const CameraEvidence& evidence, const TrialCamera& camera, const Claim& claim,
                         std::vector<Residual>& residuals) {
  if (claim.kind == Claim::Kind::kSkyline)
    return AddSkylineClaim(evidence.skyline.value(), DiagonalOf(evidence.picture), camera, residuals);
  const SkyAngles sun = evidence.sun.value_or(SkyAngles());
  if (claim.kind == Claim::Kind::kElevation) {
    return kSolver.clock_log_odds +
           AddNormal(std::log((camera.shadow.norm() + 1e-3) * std::tan(Radians(sun.elevation_deg))),
                     std::pow(kSolver.almanac_deviation_log, 2), 2, residuals);
  }
  if (claim.kind == Claim::Kind::kAzimuth) {
    return kSolver.clock_log_odds + AddNormal(TurnBetween(SunThatCasts(camera.shadow).azimuth_deg +
                                                              evidence.pose.heading_deg.value_or(0),
                                                          sun.azimuth_deg),
                                              std::pow(kSolver.heading_deviation_deg, 2), 90, residuals);
  }
  return AddPointClaim(evidence, camera, claim, residuals);
}

}  // namespace gnomon
