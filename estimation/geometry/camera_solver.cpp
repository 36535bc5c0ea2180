#include "estimation/geometry/camera_solver.h"

#include <Eigen/Cholesky>

#include "estimation/daylight/light.h"
#include "estimation/geometry/camera_residuals.h"
#include "estimation/geometry/solver_options.h"

namespace gnomon {
namespace {

/// One way of reading the evidence: the claims that it holds true, and the camera that follows.
struct Interpretation {
  std::vector<Claim> claims;
  RobustFit fit;
  double log_probability = 0;
  std::size_t origin = 0;  ///< Which fit of the plain evidence it grew from.

  bool Holds(Claim::Kind kind, std::optional<size_t> point = {}) const {
    return std::ranges::any_of(claims, [&](const Claim& claim) {
      return claim.kind == kind && claim.first == point.value_or(claim.first);
    });
  }
  bool Admits(const Claim& claim) const {
    if (claim.kind == Claim::Kind::kUpright) return !Holds(Claim::Kind::kUpright);
    if (claim.kind == Claim::Kind::kLevel) return !Holds(Claim::Kind::kUpright, claim.first);
    if (claim.kind == Claim::Kind::kAzimuth) return Holds(Claim::Kind::kElevation);
    return claim.kind != Claim::Kind::kSquare ||
           (Holds(Claim::Kind::kLevel, claim.first) && Holds(Claim::Kind::kLevel, claim.second));
  }
};

/// Starts from a pitch, with the height and the shadow that most figures give under it.
Parameters StartAt(const CameraEvidence& evidence, double pitch_deg) {
  Parameters start = UsualParameters(evidence, pitch_deg);
  const TrialCamera camera(evidence, start);
  std::vector<float> sizes;  // Each in proportion to its weight.
  std::array<std::vector<float>, 2> shadows;
  for (const Track& track : evidence.tracks) {
    const double weight =
        TrustIn(track) / static_cast<double>(track.size()) *
        (track[0].kind == Figure::Kind::kPerson ? kSolver.person_weight : kSolver.vehicle_weight);
    for (const Figure& figure : track) {
      if (const std::optional<Standing> standing = StandingOf(figure, camera.view))
        sizes.insert(sizes.end(), static_cast<size_t>(1 + 200 * weight), standing->size);
      if (const std::optional<Eigen::Vector2f> shadow = ShadowPerHeight(figure, camera.view)) {
        shadows[0].push_back(shadow->x());
        shadows[1].push_back(shadow->y());
      }
    }
  }
  if (!sizes.empty() && !evidence.pose.height_m) start[kHeightLog] -= std::log(Median(sizes));
  if (!shadows[0].empty()) start.tail<2>() << Median(shadows[0]), Median(shadows[1]);
  return start;
}

/// The different cameras that the plain evidence allows.
std::vector<RobustFit> FitPlainEvidence(const CameraEvidence& evidence) {
  std::vector<RobustFit> fits;
  for (const double pitch_deg : {-3.0, -12.0, -24.0, -45.0}) {
    const RobustFit fit =
        FitRobustly(std::bind_front(AddPlainResiduals, std::cref(evidence)), StartAt(evidence, pitch_deg));
    const auto is_same = [&](const RobustFit& other) {
      return (fit.mean - other.mean).dot(other.information * (fit.mean - other.mean)) < 4;
    };
    if (std::ranges::none_of(fits, is_same)) fits.push_back(fit);
    if (evidence.pose.pitch_deg) break;
  }
  return fits;
}

Interpretation Interpret(const CameraEvidence& evidence, const Residuals& plain, std::vector<Claim> claims,
                         const Parameters& start) {
  const auto add_claims = [&](const Parameters& parameters, std::vector<Residual>& residuals) {
    const TrialCamera camera(evidence, parameters);
    double log_odds = 0;
    for (const Claim& claim : claims) log_odds += AddClaimResiduals(evidence, camera, claim, residuals);
    return log_odds;
  };
  const RobustFit fit = FitRobustly(
      [&](const Parameters& parameters, std::vector<Residual>& residuals) {
        plain(parameters, residuals);
        add_claims(parameters, residuals);
      },
      start);
  std::vector<Residual> unused;
  const double log_probability = fit.LogProbability() + add_claims(fit.mean, unused);
  return {std::move(claims), fit, log_probability};
}

bool HasTips(const CameraEvidence& evidence) {
  return std::ranges::any_of(evidence.tracks, [](const Track& track) {
    return std::ranges::any_of(track, [](const Figure& figure) { return figure.tip.has_value(); });
  });
}

std::vector<Claim> ClaimsOf(const CameraEvidence& evidence) {
  std::vector<Claim> claims;
  if (evidence.skyline && !evidence.pose.pitch_deg) claims.push_back({Claim::Kind::kSkyline});
  if (HasTips(evidence) && evidence.sun && evidence.sun->elevation_deg > kSun.lowest_shadow_sun_deg &&
      evidence.sun->elevation_deg < kSun.highest_tip_sun_deg) {
    claims.push_back({Claim::Kind::kElevation});
    if (evidence.pose.heading_deg) claims.push_back({Claim::Kind::kAzimuth});
  }
  for (size_t point = 0; point < evidence.vanishing_points.size(); ++point) {
    claims.push_back({Claim::Kind::kUpright, point});
    claims.push_back({Claim::Kind::kLevel, point});
    for (size_t other = 0; other < point; ++other) claims.push_back({Claim::Kind::kSquare, point, other});
  }
  return claims;
}

/// The likeliest first, by a beam search over the claims. The figures are many, so a normal distribution
/// stands in for them until the end.
std::vector<Interpretation> InterpretationsOf(const CameraEvidence& evidence) {
  const std::vector<RobustFit> plain = FitPlainEvidence(evidence);
  const auto interpret = [&](size_t origin, std::vector<Claim> claims, const Parameters& start) {
    const Information whitening = plain[origin].information.llt().matrixU();
    const Residuals summary = [&](const Parameters& parameters, std::vector<Residual>& residuals) {
      for (const double deviations : Parameters(whitening * (parameters - plain[origin].mean)))
        residuals.push_back({deviations, 1, Tails::kLong});
    };
    Interpretation result = Interpret(evidence, summary, std::move(claims), start);
    result.log_probability -= plain[origin].cost;
    result.origin = origin;
    return result;
  };
  std::vector<Interpretation> beam;
  for (size_t origin = 0; origin < plain.size(); ++origin)
    beam.push_back(interpret(origin, {}, plain[origin].mean));
  const auto rank = [&] {
    std::erase_if(beam, [](const Interpretation& one) { return !std::isfinite(one.log_probability); });
    std::ranges::stable_sort(beam, std::greater(), &Interpretation::log_probability);
    if (beam.size() > kSolver.kept_readings) beam.resize(kSolver.kept_readings);
    while (beam.size() > 1 &&
           beam[0].log_probability - beam.back().log_probability > kSolver.negligible_log_odds)
      beam.pop_back();
  };
  for (const Claim& claim : ClaimsOf(evidence)) {
    for (size_t i = 0, count = beam.size(); i < count; ++i) {
      if (!beam[i].Admits(claim)) continue;
      std::vector<Claim> claims = beam[i].claims;
      claims.push_back(claim);
      beam.push_back(interpret(beam[i].origin, std::move(claims), beam[i].fit.mean));
    }
    rank();
  }
  for (Interpretation& one : beam)
    one = Interpret(evidence, std::bind_front(AddPlainResiduals, std::cref(evidence)), one.claims,
                    one.fit.mean);
  rank();
  return beam;
}

}  // namespace

SolvedCamera SolveCamera(const CameraEvidence& evidence) {
  const std::vector<Interpretation> beam = InterpretationsOf(evidence);
  if (beam.empty()) {
    CameraEvidence none;
    none.picture = evidence.picture;
    return SolveCamera(none);
  }
  const TrialCamera best(evidence, beam[0].fit.mean);
  // About the best, over all interpretations. `least` holds for whatever is not stated.
  const auto deviation = [&](double least, const std::function<double(const TrialCamera&)>& quantity) {
    const auto of = [&](const Parameters& parameters) { return quantity(TrialCamera(evidence, parameters)); };
    double variance = 0;
    double total = 0;
    for (const Interpretation& one : beam) {
      // The model is rough, so its odds are taken with caution.
      const double weight = std::exp((one.log_probability - beam[0].log_probability) / 2);
      variance += weight * (one.fit.Variance(of) + std::pow(of(one.fit.mean) - quantity(best), 2));
      total += weight;
    }
    return variance > 0 ? std::sqrt(variance / total + least * least) : 0;
  };
  const double diagonal_px = std::hypot(evidence.picture.width, evidence.picture.height);
  const double roll_deg = deviation(0, [](const TrialCamera& camera) { return camera.pose.roll_deg; });
  CameraDeviations deviations{
      .focal_log = deviation(kSolver.least_focal_deviation_log,
                             [](const TrialCamera& camera) { return std::log(camera.intrinsics.fx); }),
      .height_log = deviation(kSolver.least_height_deviation_log,
                              [](const TrialCamera& camera) { return std::log(camera.pose.height_m); }),
      .tilt_deg =
          std::hypot(roll_deg, deviation(kSolver.least_tilt_deviation_deg,
                                         [](const TrialCamera& camera) { return camera.pose.pitch_deg; })),
      .horizon = deviation(0, [&](const TrialCamera& camera) {
        return std::atan(std::tan(Radians(camera.pose.pitch_deg)) * camera.intrinsics.fy / diagonal_px);
      })};
  // A shadow that runs slantwise through the picture turns by half a radian for each unit of the logarithm of
  // the ground's foreshortening.
  deviations.sun_azimuth_deg = deviations.sun_elevation_deg =
      std::hypot(Degrees(deviations.focal_log) / 2, deviations.tilt_deg);
  if (HasTips(evidence) && deviations.sun_azimuth_deg > 0) {
    const double azimuth_deg = SunThatCasts(best.shadow).azimuth_deg;
    // People's shadows may narrow that. Where their tips are false, they say nothing.
    deviations.sun_azimuth_deg =
        std::min(deviations.sun_azimuth_deg, deviation(0, [&](const TrialCamera& camera) {
                   return TurnBetween(SunThatCasts(camera.shadow).azimuth_deg, azimuth_deg);
                 }));
    deviations.sun_elevation_deg = std::min(
        deviations.sun_elevation_deg,
        deviation(0, [](const TrialCamera& camera) { return SunThatCasts(camera.shadow).elevation_deg; }));
  }
  return {best.intrinsics, best.pose, deviations};
}

}  // namespace gnomon
