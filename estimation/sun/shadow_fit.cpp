#include "estimation/sun/shadow_fit.h"

namespace gnomon {
namespace {

/// Casters are tried at this many steps each way, out to their range's uncertainty.
constexpr int kShiftsEachWay = 3;

constexpr size_t kCoarsePoints = 48;
constexpr size_t kFinePoints = 160;
constexpr int kCoarseAzimuthStepDeg = 6;
constexpr std::array kCoarseElevationsDeg = {7.0, 14.0, 22.0, 32.0, 44.0, 58.0, 74.0};

/// Any direction beats it whose shadows cover something.
constexpr SunObservation kNoSighting{{0, 45}, {.dark = 0, .lit = 1e9F, .points = 0}};

}  // namespace

Coverage& Coverage::operator+=(const Coverage& other) {
  dark += other.dark;
  lit += other.lit;
  points += other.points;
  return *this;
}

ShadowFit::ShadowFit(const Grid& grid, const Labels& labels, const cv::Mat1b& lit_cells,
                     const GroundCamera& view, const Casters& casters)
    : grid_(grid), labels_(labels), lit_cells_(lit_cells) {
  pixel_from_ground_ << view.Homogeneous(Eigen::Vector3f::UnitX()),
      view.Homogeneous(Eigen::Vector3f::UnitY()), view.Homogeneous(-view.eye());
  for (const Caster& caster : casters.casters) {
    const size_t first = points_.size();
    const bool is_vehicle = casters.IsVehicle(caster);
    int turn = 0;
    for (const Ball& ball : casters.BallsOf(caster)) {
      // Points towards a ball's rim make the fit sharp. They count as they show, but a vehicle's
      // far less than a walker's: its depth is a guess.
      const float area = (is_vehicle ? 0.15F : 1) * Square(std::min(ball.radius_m, kSun.limb_radius_m)) /
                         (ball.centre - view.eye()).squaredNorm();
      const Eigen::Vector3f aside =
          (turn++ % 2 == 0 ? Eigen::Vector3f(0.5F, 0.5F, 0.4F) : Eigen::Vector3f(0.5F, -0.5F, -0.4F)) *
          ball.radius_m;
      if (ball.centre.z() < kSun.lowest_point_m) continue;
      points_.push_back({ball.centre + aside, area});
      points_.push_back({ball.centre - aside, area});
    }
    bodies_.push_back(
        {first, points_.size() - first, caster.away * caster.range_uncertainty_m / kShiftsEachWay});
  }
}

Coverage ShadowFit::Cover(const Body& body, const Eigen::Vector3f& sun, int shift, size_t stride) const {
  Eigen::Matrix3f pixel_from_point;
  pixel_from_point << pixel_from_ground_.leftCols<2>(),
      -pixel_from_ground_.leftCols<2>() * sun.head<2>() / sun.z();
  const Eigen::Vector3f offset =
      pixel_from_ground_.col(2) + pixel_from_point * body.shift_step * ToFloat(shift);
  const cv::Size2f size = grid_.picture();
  const float contact_height_m = kSun.contact_reach_m * sun.z() / std::max(sun.head<2>().norm(), 1e-3F);
  Coverage coverage;
  for (size_t i = body.first_point; i < body.first_point + body.point_count; i += stride) {
    const Eigen::Vector3f projected = pixel_from_point * points_[i].place + offset;
    const float x = projected.x() / projected.z() + 0.5F;
    const float y = projected.y() / projected.z() + 0.5F;
    if (!(projected.z() > 0 && x >= 0 && y >= 0 && x < size.width && y < size.height)) continue;
    const cv::Point pixel(static_cast<int>(x), static_cast<int>(y));
    if (labels_.Has(pixel, kCandidate) &&
        (points_[i].place.z() > contact_height_m || labels_.Has(pixel, kDeep))) {
      coverage.dark += points_[i].area;
      ++coverage.points;
    } else if (!labels_.Has(pixel, kMover) && lit_cells_(grid_.CellOf(pixel)) != 0) {
      coverage.lit += points_[i].area;
      ++coverage.points;
    }
  }
  // A lower sun draws each point out over more ground, or too short a shadow would fit as well as the true
  // one.
  const float stretch = std::sqrt(1 / Square(sun.z()) - 0.9F);
  coverage.dark *= stretch;
  coverage.lit *= stretch;
  return coverage;
}

std::pair<Coverage, int> ShadowFit::CoverAtBestShift(const Body& body, const Eigen::Vector3f& sun,
                                                     size_t stride) const {
  constexpr float kShiftPenalty = 0.12F;
  std::pair<Coverage, int> best(Cover(body, sun, 0, stride), 0);
  float best_score = best.first.Score();
  for (int shift = -kShiftsEachWay; shift <= kShiftsEachWay; ++shift) {
    if (shift == 0) continue;
    const Coverage coverage = Cover(body, sun, shift, stride);
    const float score =
        coverage.Score() - kShiftPenalty * ToFloat(shift * shift) * (coverage.dark + coverage.lit);
    if (score > best_score) std::tie(best, best_score) = std::pair(std::pair(coverage, shift), score);
  }
  return best;
}

Coverage ShadowFit::Align(const Eigen::Vector3f& sun_in_ground, Casters& casters) const {
  Coverage total;
  for (size_t i = 0; i < bodies_.size(); ++i) {
    const auto [coverage, shift] = CoverAtBestShift(bodies_[i], sun_in_ground, 1);
    for (Ball& ball : casters.BallsOf(casters.casters[i]))
      ball.centre += bodies_[i].shift_step * ToFloat(shift);
    total += coverage;
  }
  return total;
}

void ShadowFit::FitToHulls(const Eigen::Vector3f& sun_in_ground, Casters& casters) const {
  const auto landing_of = [&](const Eigen::Vector3f& point) -> std::optional<cv::Point> {
    const Eigen::Vector3f ground = point - sun_in_ground * (point.z() / sun_in_ground.z());
    const Eigen::Vector3f projected = pixel_from_ground_ * Eigen::Vector3f(ground.x(), ground.y(), 1);
    const Eigen::Vector2f at = projected.hnormalized().array() + 0.5F;
    if (!(projected.z() > 0 && cv::Rect2f({}, grid_.picture()).contains({at.x(), at.y()})))
      return std::nullopt;
    return cv::Point(static_cast<int>(at.x()), static_cast<int>(at.y()));
  };
  for (const Caster& caster : casters.casters) {
    for (Ball& ball : casters.BallsOf(caster)) {
      const std::optional<cv::Point> own = landing_of(ball.centre);
      const bool is_outside = own && !labels_.Has(*own, kCandidate) && !labels_.Has(*own, kMover) &&
                              lit_cells_(grid_.CellOf(*own)) != 0;
      for (int trial = 2; is_outside && trial < 2 * (kShiftsEachWay + 1); ++trial) {
        const int shift = trial % 2 == 0 ? trial / 2 : -(trial / 2);
        const Eigen::Vector3f moved =
            ball.centre + caster.away * (kCaster.relief_m * ToFloat(shift) / kShiftsEachWay);
        const std::optional<cv::Point> landing = landing_of(moved);
        if (!landing || !labels_.Has(*landing, kCandidate)) continue;
        ball.centre = moved;
        break;
      }
    }
  }
}

Coverage ShadowFit::CoverAll(const SkyAngles& angles) const {
  const Eigen::Vector3f sun = DirectionInWorld(angles);
  const size_t stride = (points_.size() / kFinePoints) | 1;  // Odd, since the points come in pairs.
  Coverage total;
  for (const Body& body : bodies_) total += CoverAtBestShift(body, sun, stride).first;
  return total;
}

SunObservation ShadowFit::RefineAzimuth(const SkyAngles& start) const {
  constexpr int kStepsEachWay = 5;
  const double step_deg = 1.25 / std::max(0.3, std::cos(Radians(start.elevation_deg)));
  std::array<Coverage, 2 * kStepsEachWay + 1> coverages;
  const auto offset_deg = [&](size_t i) { return step_deg * (static_cast<int>(i) - kStepsEachWay); };
  for (size_t i = 0; i < coverages.size(); ++i)
    coverages[i] = CoverAll({start.azimuth_deg + offset_deg(i), start.elevation_deg});
  const Coverage best = std::ranges::max(coverages, {}, &Coverage::Score);

  // The centre of the peak, which is flat and noisy at its very top.
  double weights = 1e-20;
  double sum_deg = 0;
  for (size_t i = 0; i < coverages.size(); ++i) {
    const double weight = std::max(0.0F, coverages[i].Score() - 0.75F * best.Score());
    weights += weight;
    sum_deg += weight * offset_deg(i);
  }
  return {{start.azimuth_deg + sum_deg / weights, start.elevation_deg}, best};
}

void ShadowFit::ScanAzimuths(double elevation_deg, const Eigen::Matrix3f& ground_from_level,
                             SunObservation& best) const {
  const size_t stride = (points_.size() / kCoarsePoints) | 1;
  for (int azimuth_deg = 0; azimuth_deg < 360; azimuth_deg += kCoarseAzimuthStepDeg) {
    const Eigen::Vector3f sun =
        ground_from_level * DirectionInWorld({static_cast<double>(azimuth_deg), elevation_deg});
    if (sun.z() < kLeastSunUp) continue;
    Coverage coverage;
    for (const Body& body : bodies_) coverage += Cover(body, sun, 0, stride);
    if (coverage.dark > 0 && coverage.Score() > best.coverage.Score()) best = {AnglesOf(sun), coverage};
  }
}

SunObservation ShadowFit::SearchAzimuth(double elevation_deg,
                                        const Eigen::Matrix3f& ground_from_level) const {
  SunObservation best = kNoSighting;
  ScanAzimuths(elevation_deg, ground_from_level, best);
  return best.coverage.points > 0 ? RefineAzimuth(best.angles) : best;
}

SunObservation ShadowFit::Search() const {
  SunObservation best = kNoSighting;
  for (const double elevation_deg : kCoarseElevationsDeg)
    ScanAzimuths(elevation_deg, Eigen::Matrix3f::Identity(), best);
  if (best.coverage.points == 0) return best;

  best = RefineAzimuth(best.angles);
  const SkyAngles coarse = best.angles;
  for (const double factor : {0.7, 0.78, 0.86, 0.93, 1.07, 1.15, 1.25}) {
    const SkyAngles angles{coarse.azimuth_deg, std::min(89.0, coarse.elevation_deg * factor)};
    const Coverage coverage = CoverAll(angles);
    if (coverage.Score() > best.coverage.Score()) best = {angles, coverage};
  }
  return best;
}

}  // namespace gnomon
