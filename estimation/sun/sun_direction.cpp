#include "estimation/sun/sun_direction.h"

#include "estimation/daylight/sun_position.h"

namespace gnomon {
namespace {

constexpr size_t kPooledObservations = 32;
constexpr int kObservationsPerSearch = 4;

constexpr double kSunsetDeg = -kSunAngularRadiusDeg;
constexpr double kDegreesPerHour = 15;

double AngleBetween(const SkyAngles& a, const SkyAngles& b) {
  return Degrees(std::acos(std::clamp(DirectionInWorld(a).dot(DirectionInWorld(b)), -1.0F, 1.0F)));
}

bool IsShadow(const Coverage& coverage) {
  return coverage.points >= kSun.fewest_points && coverage.DarkShare() > kSun.least_dark_share;
}

std::string Whole(double number) { return std::to_string(std::lround(number)); }

}  // namespace

SunDirectionEstimator::SunDirectionEstimator(const Rig& rig)
    : site_(rig.sun ? std::nullopt : rig.site), given_heading_deg_(rig.pose.heading_deg) {
  if (!rig.sun) return;
  has_almanac_ = true;
  almanac_ = true_almanac_ = {WrapAzimuth(rig.sun->azimuth_deg), rig.sun->elevation_deg};
  given_heading_deg_ = given_heading_deg_.value_or(0);
}

void SunDirectionEstimator::Recall(double heading_deg, const SkyAngles& sun_in_world) {
  if (has_almanac_) {
    learned_heading_deg_ = heading_deg;
    observed_deviation_ = {kSun.observation_deviation_deg, kSun.observation_deviation_deg};
  } else if (sun_in_world.elevation_deg < kSun.highest_pointing_sun_deg) {
    FillIn({sun_in_world.azimuth_deg - heading_deg, sun_in_world.elevation_deg},
           {kSun.unknown_elevation_deviation_deg, kSun.unknown_elevation_deviation_deg});
  }
}

void SunDirectionEstimator::Turn(double turn_deg) {
  const auto turn = [&](double& heading_deg) { heading_deg = WrapAzimuth(heading_deg + turn_deg); };
  turn(turned_deg_);
  if (given_heading_deg_) turn(*given_heading_deg_);
  if (learned_heading_deg_) turn(*learned_heading_deg_);
  for (Offsets& observation : observations_) observation.heading_deg += ToFloat(turn_deg);
}

void SunDirectionEstimator::Advance(const Moment& moment) {
  now_ = moment.elapsed;
  if (!site_ || !moment.utc) return;
  has_almanac_ = true;
  // The sun moves 0.002° in this time, and the almanac takes a tenth of a frame's budget.
  if (almanac_time_ && std::chrono::abs(*moment.utc - *almanac_time_) < std::chrono::milliseconds(450))
    return;
  almanac_time_ = moment.utc;
  true_almanac_ = SunPosition(site_->latitude_deg, site_->longitude_deg, site_->altitude_m, *moment.utc);
  almanac_ = TurnedAlmanac(clock_error_deg_);
}

SkyAngles SunDirectionEstimator::TurnedAlmanac(double hour_angle_deg) const {
  if (hour_angle_deg == 0 || !site_) return true_almanac_;
  const Eigen::AngleAxisf about_pole(ToFloat(-Radians(hour_angle_deg)),
                                     DirectionInWorld({0, site_->latitude_deg}));
  return AnglesOf(about_pole * DirectionInWorld(true_almanac_));
}

bool SunDirectionEstimator::IsUnsettled() const {
  const bool by_shadows = !given_heading_deg_ || heading_contradicted_;
  return surprised_ ||
         (by_shadows && !observations_.empty() && observations_.size() < kSun.settled_observations);
}

bool SunDirectionEstimator::IsNight() const {
  return has_almanac_ && almanac_.elevation_deg + elevation_error_deg_ < kSunsetDeg;
}

bool SunDirectionEstimator::MayBeDayByNight() const {
  return has_almanac_ && !clock_confirmed_ &&
         almanac_.elevation_deg + elevation_error_deg_ < kSun.dark_sky_sun_deg;
}

std::optional<double> SunDirectionEstimator::Heading() const {
  const bool is_sun_stated = has_almanac_ && !site_;
  if (given_heading_deg_ && (!heading_contradicted_ || is_sun_stated)) return given_heading_deg_;
  return has_almanac_ ? learned_heading_deg_ : std::nullopt;
}

std::optional<SkyAngles> SunDirectionEstimator::SunInWorld() const {
  if (!has_almanac_) return std::nullopt;
  return SkyAngles{almanac_.azimuth_deg, std::min(90.0, almanac_.elevation_deg + elevation_error_deg_)};
}

std::optional<SkyAngles> SunDirectionEstimator::AlmanacSun() const {
  return has_almanac_ ? std::optional(true_almanac_) : std::nullopt;
}

std::optional<double> SunDirectionEstimator::TrustedElevationDeg() const {
  const bool is_trusted = has_almanac_ && almanac_.elevation_deg > kSun.lowest_trusted_sun_deg;
  return is_trusted ? std::optional(almanac_.elevation_deg) : std::nullopt;
}

SkyAngles SunDirectionEstimator::LikeliestSun() const {
  if (const std::optional<SkyAngles> in_world = SunInWorld()) return *in_world;
  const std::optional<Eigen::Vector3f> in_level = SunInLevel();
  const SkyAngles angles =
      in_level ? AnglesOf(*in_level) : SkyAngles{kSun.usual_azimuth_deg, kSun.usual_elevation_deg};
  return {WrapAzimuth(angles.azimuth_deg + LikeliestHeading()), angles.elevation_deg};
}

SkyAngles SunDirectionEstimator::Deviation() const {
  // Without an almanac, the sun moves on unseen.
  const double hours =
      has_almanac_ ? 0 : std::chrono::abs(now_ - observed_at_) / Seconds(std::chrono::hours(1));
  const auto aged = [&](double deviation_deg, double most_deg) {
    return learned_heading_deg_ ? std::min(most_deg, std::hypot(deviation_deg, kDegreesPerHour * hours))
                                : most_deg;
  };
  const bool is_stated = has_almanac_ && given_heading_deg_ && !heading_contradicted_;
  return {is_stated ? 0 : aged(observed_deviation_.azimuth_deg, 180),
          has_almanac_ && elevation_error_deg_ == 0
              ? 0
              : aged(observed_deviation_.elevation_deg, kSun.unknown_elevation_deviation_deg)};
}

std::optional<Eigen::Vector3f> SunDirectionEstimator::SunInLevel() const {
  const std::optional<double> heading_deg = has_almanac_ ? Heading() : learned_heading_deg_;
  const double elevation_deg = almanac_.elevation_deg + elevation_error_deg_;
  if (!heading_deg && elevation_deg < kSun.highest_pointing_sun_deg) return std::nullopt;
  return DirectionInWorld({almanac_.azimuth_deg - heading_deg.value_or(0), elevation_deg});
}

SunDirectionEstimator::Authority SunDirectionEstimator::AuthorityOfShadows(bool looks_daylit) const {
  const double elevation_deg = almanac_.elevation_deg + elevation_error_deg_;
  if (elevation_deg < kSun.lowest_shadow_sun_deg && !(looks_daylit && MayBeDayByNight()))
    return Authority::kNone;
  if (!has_almanac_ || elevation_deg > kSun.lowest_trusted_sun_deg || (looks_daylit && !clock_confirmed_))
    return Authority::kToOverturn;
  return Heading() ? Authority::kNone : Authority::kToFillIn;
}

bool SunDirectionEstimator::Check(const SkyAngles& sun_in_level, const SkyAngles& deviation,
                                  bool looks_daylit) {
  // Under a high sun the shoulders make the tip, and the body hides it.
  if (!has_almanac_ || AuthorityOfShadows(looks_daylit) != Authority::kToOverturn ||
      std::max(almanac_.elevation_deg, sun_in_level.elevation_deg) > kSun.highest_tip_sun_deg)
    return false;
  const double length_log =
      std::log(std::tan(Radians(almanac_.elevation_deg)) / std::tan(Radians(sun_in_level.elevation_deg)));
  const bool as_almanac = std::abs(length_log) < kSun.tip_tolerance_log;
  observed_deviation_ = deviation;
  Reconcile({ToFloat(almanac_.azimuth_deg - sun_in_level.azimuth_deg),
             as_almanac ? 0 : ToFloat(sun_in_level.elevation_deg - almanac_.elevation_deg)},
            std::max(kSun.contradiction_deg, 3 * std::max(deviation.azimuth_deg, deviation.elevation_deg)));
  return true;
}

void SunDirectionEstimator::FillIn(const SkyAngles& sun_in_level, const SkyAngles& deviation) {
  if (has_almanac_ &&
      (almanac_.elevation_deg < kSun.lowest_shadow_sun_deg || (Heading() && !TrustedElevationDeg())))
    return;
  if (clock_confirmed_ && deviation.azimuth_deg > observed_deviation_.azimuth_deg) return;
  learned_heading_deg_ = WrapAzimuth(almanac_.azimuth_deg - sun_in_level.azimuth_deg);
  if (!has_almanac_) elevation_error_deg_ = sun_in_level.elevation_deg - almanac_.elevation_deg;
  observed_deviation_ = deviation;
  observed_at_ = now_;
}

bool SunDirectionEstimator::Observe(const ShadowFit& fit, const Eigen::Matrix3f& level_from_ground,
                                    bool looks_daylit) {
  const Authority authority = AuthorityOfShadows(looks_daylit);
  if (authority == Authority::kNone) return false;
  const double elevation_deg = almanac_.elevation_deg + elevation_error_deg_;
  const auto in_level = [&](const SunObservation& observation) {
    return AnglesOf(level_from_ground * DirectionInWorld(observation.angles));
  };
  const std::optional<Eigen::Vector3f> believed = SunInLevel();
  const bool checks_almanac = has_almanac_ && !IsNight();
  SunObservation observation;
  if (believed && checks_almanac && elevation_error_deg_ == 0)
    observation = fit.RefineAzimuth(AnglesOf(level_from_ground.transpose() * *believed));
  const bool as_believed = IsShadow(observation.coverage);
  const auto take = [&](const SunObservation& taken) {
    if (elevation_deg < kSun.highest_pointing_sun_deg)
      Pool({in_level(taken).azimuth_deg, almanac_.elevation_deg});
    return true;
  };
  // The search of the whole sky is the costly part, and a shadow that is as believed seldom needs it.
  if (as_believed && !surprised_ && ++observations_since_search_ < kObservationsPerSearch)
    return take(observation);
  observations_since_search_ = 0;

  const SunObservation best = fit.Search();
  if (checks_almanac) {
    const SunObservation turned = fit.SearchAzimuth(almanac_.elevation_deg, level_from_ground.transpose());
    if (!as_believed || kSun.good_enough_score * turned.coverage.Score() > observation.coverage.Score())
      observation = turned;
    // A shadow's length is the weaker evidence, as its tip may be hidden: the almanac's stands if it will do.
    if (IsShadow(observation.coverage) &&
        observation.coverage.Score() > kSun.good_enough_score * best.coverage.Score())
      return take(observation);
  }
  surprised_ = false;
  if (authority != Authority::kToOverturn || !IsShadow(best.coverage)) return false;
  Pool(in_level(best));
  return true;
}

void SunDirectionEstimator::Pool(const SkyAngles& sun_in_level) {
  const std::optional<Eigen::Vector3f> believed = SunInLevel();
  surprised_ = !believed || AngleBetween(AnglesOf(*believed), sun_in_level) > kSun.contradiction_deg;
  surprise_share_ += (ToFloat(believed && surprised_) - surprise_share_) / 3;
  if (observations_.size() == kPooledObservations) observations_.erase(observations_.begin());
  observations_.push_back({ToFloat(almanac_.azimuth_deg - sun_in_level.azimuth_deg),
                           ToFloat(sun_in_level.elevation_deg - almanac_.elevation_deg)});

  // The largest group of observations that agree has the say; of equals, the newest.
  const double level = std::max(0.2, std::cos(Radians(almanac_.elevation_deg)));
  const auto agree = [&](const Offsets& a, const Offsets& b) {
    return std::abs(a.elevation_deg - b.elevation_deg) < kSun.contradiction_deg &&
           std::abs(TurnBetween(a.heading_deg, b.heading_deg)) * level < kSun.contradiction_deg;
  };
  const Offsets centre =
      *std::ranges::max_element(observations_.rbegin(), observations_.rend(), {}, [&](const Offsets& one) {
        return std::ranges::count_if(observations_, [&](const Offsets& other) { return agree(one, other); });
      });
  std::array<float, kPooledObservations> turns{};
  std::array<float, kPooledObservations> elevations{};
  size_t count = 0;
  for (const Offsets& observation : observations_) {
    if (!agree(centre, observation)) continue;
    turns[count] = ToFloat(TurnBetween(observation.heading_deg, centre.heading_deg));
    elevations[count++] = observation.elevation_deg;
  }
  const Offsets pooled{centre.heading_deg + Median(std::span(turns).first(count)),
                       Median(std::span(elevations).first(count))};
  // Neighbouring frames share their errors, and observations that disagree put the rest in doubt.
  const double deviation_deg = kSun.observation_deviation_deg / std::sqrt(1 + ToFloat(count) / 4) *
                               ToFloat(observations_.size()) / ToFloat(count);
  observed_deviation_ = {deviation_deg, deviation_deg};
  observed_at_ = now_;
  if (!has_almanac_) elevation_error_deg_ = pooled.elevation_deg;
  if (!has_almanac_ || std::abs(pooled.elevation_deg - elevation_error_deg_) < kSun.contradiction_deg)
    learned_heading_deg_ = WrapAzimuth(pooled.heading_deg);
  if (has_almanac_ && count >= kSun.observations_to_contradict && 3 * count > 2 * observations_.size())
    Reconcile(pooled, kSun.contradiction_deg);
}

void SunDirectionEstimator::Reconcile(const Offsets& pooled, double tolerance_deg) {
  learned_heading_deg_ = WrapAzimuth(pooled.heading_deg);
  const SkyAngles seen_in_level{almanac_.azimuth_deg - pooled.heading_deg,
                                almanac_.elevation_deg + pooled.elevation_deg};
  const auto miss_deg = [&](const SkyAngles& sun, bool by_heading) {
    if (!by_heading) return std::abs(sun.elevation_deg - seen_in_level.elevation_deg);
    return AngleBetween(
        sun, {seen_in_level.azimuth_deg + given_heading_deg_.value_or(0), seen_in_level.elevation_deg});
  };
  // A stated sun has no clock that could be wrong, and stays as it is: the shadows only raise a warning.
  if (!site_ || std::abs(pooled.elevation_deg) < tolerance_deg) {
    elevation_error_deg_ = 0;
    clock_confirmed_ = true;
    // Once contradicted, the heading must fit well to be trusted again.
    heading_contradicted_ =
        given_heading_deg_ && miss_deg(almanac_, true) > tolerance_deg / (heading_contradicted_ ? 2 : 1);
    return;
  }

  // The shadows have the wrong length: find the nearest time of day that explains them.
  for (const bool by_heading : {given_heading_deg_.has_value(), false}) {
    double best_deg = 0;
    const auto cost = [&](double turn_deg) {
      return miss_deg(TurnedAlmanac(turn_deg), by_heading) + 0.02 * std::abs(turn_deg);
    };
    for (int turn_deg = -180; turn_deg < 180; ++turn_deg) {
      if (cost(turn_deg) < cost(best_deg)) best_deg = turn_deg;
    }
    if (miss_deg(TurnedAlmanac(best_deg), by_heading) > kSun.contradiction_deg) continue;
    clock_error_deg_ = std::abs(best_deg) < kSun.contradiction_deg ? 0 : best_deg;
    almanac_ = TurnedAlmanac(clock_error_deg_);
    learned_heading_deg_ = WrapAzimuth(almanac_.azimuth_deg - seen_in_level.azimuth_deg);
    heading_contradicted_ = given_heading_deg_ && !by_heading;
    elevation_error_deg_ = 0;
    observations_.clear();
    return;
  }
  elevation_error_deg_ = pooled.elevation_deg;
  heading_contradicted_ = given_heading_deg_.has_value();
}

void SunDirectionEstimator::AddWarnings(std::vector<Warning>& warnings) const {
  if (!has_almanac_) {
    warnings.push_back({Warning::Kind::kNoPlaceOrTime,
                        std::string(site_ ? "The frames have no calendar time" : "The rig has no site") +
                            ", so the sun's direction is by the shadows alone" +
                            (given_heading_deg_ ? "." : ", and north is the way the camera looks.")});
    return;
  }
  if (clock_error_deg_ != 0) {
    warnings.push_back({Warning::Kind::kClockContradicted,
                        "The shadows fit a time " + Whole(std::abs(clock_error_deg_) * 60 / kDegreesPerHour) +
                            " minutes " + (clock_error_deg_ > 0 ? "later" : "earlier") + ", or a longitude " +
                            Whole(std::abs(clock_error_deg_)) + "° further " +
                            (clock_error_deg_ > 0 ? "east" : "west") +
                            ". Check the clock's zone and summer time, and the sign of site.longitude."});
  } else if (elevation_error_deg_ != 0) {
    warnings.push_back(
        {Warning::Kind::kClockContradicted,
         "The shadows fit no time of this day at this place. Check the date and site.latitude."});
  }
  if (heading_contradicted_ && !site_) {
    warnings.push_back(
        {Warning::Kind::kHeadingContradicted,
         "The shadows do not fit the sun that the rig states. Check sun.azimuth and sun.elevation."});
  } else if (heading_contradicted_ && learned_heading_deg_ && given_heading_deg_) {
    warnings.push_back(
        {Warning::Kind::kHeadingContradicted,
         "The shadows give a heading of " + Whole(*learned_heading_deg_) + "°, not " +
             Whole(*given_heading_deg_) +
             "°. The camera may have been turned, pose.heading may be magnetic, or the clock may be off."});
  }
}

}  // namespace gnomon
