#include "estimation/sun/figure_shadows.h"

#include "estimation/daylight/light.h"
#include "estimation/geometry/solver_options.h"

namespace gnomon {
namespace {

/// A corner of a usual car's convex hull, in shares of its length, width and height. The others mirror it.
constexpr std::array<std::array<float, 3>, 3> kCarCorners = {
    {{0.47F, 0.47F, 0.1F}, {0.48F, 0.46F, 0.55F}, {0.22F, 0.36F, 1}}};
constexpr int kCornerCount = 4 * kCarCorners.size();
/// Wheels and sills are as dark as the shadow, so the outline may begin at any of these shares of the height.
constexpr std::array kDarkSills = {0.1F, 0.2F};
/// A figure whose size is further than this from a person's is a lorry seen from behind, or a scrap.
constexpr float kOddestPersonLog = 0.5F;
constexpr size_t kLooksPerVehicle = 3;
constexpr float kStrayShadows = 0.03F;  ///< The agreement at which a tip is as likely to be a false one.
/// The agreement of a shadow that only points the right way, and how roughly it does so in the picture.
constexpr float kRoughShadows = 0.2F;
constexpr float kRoughDeviationRad = 0.25F;
/// The weights are cautious; this much more fits the errors on random scenes.
constexpr float kSharpness = 2;
constexpr double kLowestSunDeg = 4;
constexpr double kHighestSunDeg = 82;
/// Of an overhang's root: by a vehicle's shape, and by the blur of its outline.
constexpr float kOverhangDeviation = 0.05F;
constexpr float kOverhangDeviationPx = 2;
/// A part of a shadow is labelled as vehicle more often than the other way round.
constexpr float kMissingOverhangWeight = 0.6F;

/// A usual car in the place of a vehicle.
class StandIn {
 public:
  StandIn(const Figure& vehicle, const Standing& standing, const GroundCamera& view)
      : view_(view),
        seen_(Levelled(vehicle.overhang.value_or(Reaches::Zero()))),
        size_px_(std::sqrt(vehicle.area_px)) {
    const Eigen::Vector3f along = CourseOf(vehicle, view);
    const Eigen::Vector3f across(-along.y(), along.x(), 0);
    for (int i = 0; i < kCornerCount; ++i) {
      const auto [length, width, height] = kCarCorners[static_cast<size_t>(i / 4)];
      const Eigen::Vector3f foot =
          standing.place + standing.size * ((i % 2 == 0 ? length : -length) * kFigure.car_length_m * along +
                                            (i % 4 < 2 ? width : -width) * kFigure.car_width_m * across);
      feet_.row(i) = view.Homogeneous(foot - view.eye()).transpose();
      heights_m_[i] = standing.size * height * kFigure.car_height_m;
    }
    for (size_t i = 0; i < bodies_.size(); ++i) {
      // Blur gives the rim of a shadow to the mover.
      bodies_[i] = ToFloat(kSolver.outline_deviation_px) +
                   ReachesAlong(Eigen::Vector3f::UnitZ(),
                                heights_m_.max(kDarkSills[i] * standing.size * kFigure.car_height_m));
    }
  }

  /// Robust, since a shadow may be hidden in part, or run into another.
  float Misfit(const Eigen::Vector3f& sun) const {
    const Reaches shadow = ReachesAlong({-sun.x() / sun.z(), -sun.y() / sun.z(), 0}, heights_m_);
    float least = std::numeric_limits<float>::infinity();
    for (const Reaches& body : bodies_) {
      const Reaches excess = seen_ - Levelled((shadow - body).max(0) * (1 / size_px_));
      least = std::min(least, excess.max(kMissingOverhangWeight * excess).square().mean());
    }
    return std::log(1 + least / (Square(kOverhangDeviation) + Square(kOverhangDeviationPx / size_px_)));
  }

 private:
  using Corners = Eigen::Array<float, kCornerCount, 1>;

  /// The error of an overhang grows with it; that of its root does not.
  static Reaches Levelled(const Reaches& overhang) { return (overhang + 0.01F).sqrt(); }

  /// Of the points that lie `step` times their height from under each corner.
  Reaches ReachesAlong(const Eigen::Vector3f& step, const Corners& heights_m) const {
    const Eigen::Vector3f seen_step = view_.Homogeneous(step);
    const Corners depth = (feet_.col(2) + seen_step.z() * heights_m).max(1e-3F);
    const Corners x = (feet_.col(0) + seen_step.x() * heights_m) / depth;
    const Corners y = (feet_.col(1) + seen_step.y() * heights_m) / depth;
    std::array<cv::Point2f, kCornerCount> pixels;
    for (int i = 0; i < kCornerCount; ++i) pixels[static_cast<size_t>(i)] = {x[i], y[i]};
    return ReachesOf(pixels);
  }

  const GroundCamera& view_;
  Reaches seen_;
  float size_px_;
  Eigen::Array<float, kCornerCount, 3> feet_;  ///< Homogeneous pixels of the ground under the corners.
  Corners heights_m_;
  std::array<Reaches, kDarkSills.size()> bodies_;
};

/// The negative logarithm of the likelihood of a sun, but for a constant.
class ShadowMisfit {
 public:
  ShadowMisfit(std::span<const Track> tracks, const GroundCamera& view) : view_(view) {
    for (Track track : tracks) {
      const float trust = TrustIn(track);
      const bool is_person = track[0].kind == Figure::Kind::kPerson;
      std::erase_if(track, [&](const Figure& figure) {
        const std::optional<Standing> standing = StandingOf(figure, view);
        return !figure.HasShadow() || !standing ||
               (is_person && std::abs(std::log(standing->size)) > kOddestPersonLog);
      });
      // The largest have the best outlines.
      std::ranges::sort(track, std::greater(), &Figure::area_px);
      if (!is_person && track.size() > kLooksPerVehicle) track.resize(kLooksPerVehicle);
      const float weight = trust * std::min(1.0F, ToFloat(kSolver.looks_per_track) / ToFloat(track.size()));
      for (const Figure& figure : track) {
        const Standing standing = StandingOf(figure, view).value_or(Standing());
        if (is_person) {
          people_.push_back({figure, standing, weight});
        } else {
          vehicles_.emplace_back(StandIn(figure, standing, view), weight);
        }
        (is_person ? people_weight_ : vehicle_weight_) += weight;
      }
    }
  }

  bool empty() const { return people_.empty() && vehicles_.empty(); }

  float operator()(const SkyAngles& angles) const {
    const Eigen::Vector3f sun = DirectionInWorld(angles);
    float misfit = 0;
    for (const auto& [vehicle, weight] : vehicles_) misfit += weight * vehicle.Misfit(sun);
    misfit *= VehicleFactor();
    // A lone person among many vehicles is likely to be one of those too.
    const float stray =
        kStrayShadows + Square(Square(vehicle_weight_ / (vehicle_weight_ + people_weight_ + 1e-6F)));
    for (const Walker& walker : people_)
      misfit -= kFigure.vehicles_per_person * walker.weight *
                std::log(stray + Agreement(walker, sun) + RoughAgreement(walker, sun));
    return misfit + Square(ToFloat((angles.elevation_deg - kSun.usual_elevation_deg) /
                                   kSun.unknown_elevation_deviation_deg)) /
                        (2 * kSharpness);
  }

  /// The sun by each of some people alone.
  std::vector<SkyAngles> Proposals() const {
    constexpr size_t kMost = 24;
    std::vector<SkyAngles> suns;
    for (size_t i = 0; i < people_.size(); i += people_.size() / kMost + 1) {
      if (const std::optional<Eigen::Vector2f> shadow = ShadowPerHeight(people_[i].figure, view_))
        suns.push_back(SunThatCasts(*shadow));
    }
    return suns;
  }

  /// With all that the weights leave out: the errors that all vehicles share, and all people.
  SunByFigures Judge(const SkyAngles& angles) const {
    size_t agreeing = 0;
    float agreeing_weight = 0;
    for (const Walker& walker : people_) {
      if (Agreement(walker, DirectionInWorld(angles)) < kStrayShadows) continue;
      ++agreeing;
      agreeing_weight += walker.weight;
    }
    const float vehicle_weight = VehicleFactor() * vehicle_weight_;
    const double least_deg = std::lerp(
        kFigure.person_sun_deviation_deg, kFigure.vehicle_sun_deviation_deg,
        Square(vehicle_weight / (vehicle_weight + kFigure.vehicles_per_person * agreeing_weight + 1e-6F)));
    return {angles,
            {std::hypot(least_deg, Spread(angles, {1, 0})), std::hypot(least_deg, Spread(angles, {0, 1}))},
            agreeing >= kSun.observations_to_contradict &&
                2 * agreeing_weight > people_weight_ + vehicle_weight / 2};
  }

 private:
  struct Walker {
    Figure figure;
    Standing standing;
    float weight;
  };

  float VehicleFactor() const { return 1 / (1 + vehicle_weight_ / kFigure.most_vehicle_looks); }

  /// 1 for a tip that lies just where this sun puts it.
  float Agreement(const Walker& walker, const Eigen::Vector3f& sun) const {
    return 1 /
           Square(1 +
                  TipMiss(walker.figure, walker.standing, view_, -sun.head<2>() / sun.z()).squaredNorm() / 3);
  }

  /// A figure whose legs are lost, or a shadow whose tip is hidden, still shows which way the shadow points.
  float RoughAgreement(const Walker& walker, const Eigen::Vector3f& sun) const {
    const Eigen::Vector3f& place = walker.standing.place;
    const cv::Point2f expected =
        view_.PixelOf(place - Eigen::Vector3f(sun.x(), sun.y(), 0)) - view_.PixelOf(place);
    const cv::Point2f seen = walker.figure.tip.value() - walker.figure.foot;
    const float cosine = seen.dot(expected) / std::sqrt(seen.dot(seen) * expected.dot(expected) + 1e-6F);
    return kRoughShadows / Square(1 + 2 * (1 - cosine) / (3 * Square(kRoughDeviationRad)));
  }

  /// The deviation of a normal distribution that has nine tenths of its mass as near to the peak, along one
  /// way.
  double Spread(const SkyAngles& peak, const SkyAngles& way) const {
    constexpr std::array kOffsetsDeg = {1.0, 2.0, 3.0, 5.0, 8.0, 13.0, 21.0, 34.0, 55.0, 90.0, 145.0};
    const float least = (*this)(peak);
    std::array<double, kOffsetsDeg.size()> mass_within{};
    double mass = 1;
    for (size_t i = 0; i < kOffsetsDeg.size(); ++i) {
      for (const double side : {-kOffsetsDeg[i], kOffsetsDeg[i]}) {
        const SkyAngles there{peak.azimuth_deg + side * way.azimuth_deg,
                              peak.elevation_deg + side * way.elevation_deg};
        if (there.elevation_deg < kLowestSunDeg || there.elevation_deg > kHighestSunDeg) continue;
        mass += kOffsetsDeg[i] / 2 * std::exp(kSharpness * std::min(0.0F, least - (*this)(there)));
      }
      mass_within[i] = mass;
    }
    return kOffsetsDeg[static_cast<size_t>(std::ranges::lower_bound(mass_within, 0.9 * mass) -
                                           mass_within.begin())] /
           1.645;
  }

  const GroundCamera& view_;
  std::vector<Walker> people_;
  std::vector<std::pair<StandIn, float>> vehicles_;
  float people_weight_ = 0;
  float vehicle_weight_ = 0;
};

}  // namespace

std::optional<SunByFigures> FitSunToFigures(std::span<const Track> tracks, const GroundCamera& view,
                                            std::optional<double> elevation_deg) {
  const ShadowMisfit misfit_of(tracks, view);
  if (misfit_of.empty()) return std::nullopt;
  SkyAngles best;
  float least_misfit = std::numeric_limits<float>::infinity();
  const auto consider = [&](SkyAngles angles) {
    angles.elevation_deg =
        elevation_deg.value_or(std::clamp(angles.elevation_deg, kLowestSunDeg, kHighestSunDeg));
    if (const float misfit = misfit_of(angles); misfit < least_misfit)
      std::tie(best, least_misfit) = std::pair(angles, misfit);
  };
  for (const SkyAngles& proposal : misfit_of.Proposals()) consider(proposal);
  for (int azimuth_deg = 0; azimuth_deg < 360; azimuth_deg += 20) {
    for (const double trial_deg : {22, 42, 62}) consider({static_cast<double>(azimuth_deg), trial_deg});
  }
  for (const double step_deg : {10.0, 6.0, 4.0, 2.0, 1.0, 0.5, 0.25}) {
    const SkyAngles from = best;
    for (const auto& [right, up] :
         {std::pair(1, 0), {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {1, -1}, {-1, 1}, {-1, -1}})
      consider({WrapAzimuth(from.azimuth_deg + right * step_deg), from.elevation_deg + up * step_deg});
  }
  return std::isfinite(least_misfit) ? std::optional(misfit_of.Judge(best)) : std::nullopt;
}

}  // namespace gnomon
