#include "estimation/sun/vehicle_shadows.h"

#include "estimation/daylight/light.h"
#include "estimation/geometry/solver_options.h"

namespace gnomon {
namespace {

/// A corner of a usual car's convex hull, in shares of its length, width and height. The others mirror it.
constexpr std::array<std::array<float, 3>, 3> kCarCorners = {
    {{0.47F, 0.47F, 0.1F}, {0.48F, 0.46F, 0.55F}, {0.22F, 0.36F, 1}}};
constexpr size_t kCornerCount = 4 * kCarCorners.size();
constexpr size_t kLooksPerVehicle = 3;
constexpr float kOverhangDeviation = 0.08F;

/// A usual car in the place of a vehicle.
class StandIn {
 public:
  StandIn(const Figure& vehicle, const Standing& standing, const GroundCamera& view)
      : view_(view), seen_(vehicle.overhang.value_or(Reaches())), size_px_(std::sqrt(vehicle.area_px)) {
    const Eigen::Vector3f along = CourseOf(vehicle, view);
    const Eigen::Vector3f across(-along.y(), along.x(), 0);
    for (size_t i = 0; i < kCornerCount; ++i) {
      const auto [length, width, height] = kCarCorners[i / 4];
      corners_[i] =
          standing.place + standing.size * ((i % 2 == 0 ? length : -length) * kFigure.car_length_m * along +
                                            (i % 4 < 2 ? width : -width) * kFigure.car_width_m * across +
                                            height * kFigure.car_height_m * Eigen::Vector3f::UnitZ());
    }
    body_ = ReachesAlong(Eigen::Vector3f::Zero());
  }

  /// Robust, since a shadow may be hidden in part, or run into another.
  float Misfit(const Eigen::Vector3f& sun) const {
    const Reaches shadow = ReachesAlong(-sun / sun.z());
    float squares = 0;
    for (size_t i = 0; i < shadow.size(); ++i)
      squares += Square(std::max(0.0F, shadow[i] - body_[i]) / size_px_ - seen_[i]);
    return std::log1p(squares / (ToFloat(shadow.size()) * Square(kOverhangDeviation)));
  }

 private:
  /// Of the corners, each moved by its height times `step`.
  Reaches ReachesAlong(const Eigen::Vector3f& step) const {
    std::array<cv::Point2f, kCornerCount> pixels;
    for (size_t i = 0; i < kCornerCount; ++i) pixels[i] = view_.PixelOf(corners_[i] + corners_[i].z() * step);
    return ReachesOf(pixels);
  }

  const GroundCamera& view_;
  Reaches seen_;
  float size_px_;
  std::array<Eigen::Vector3f, kCornerCount> corners_;
  Reaches body_{};
};

/// Of the largest figures of each track, whose outlines are the best.
std::vector<StandIn> StandInsFor(std::span<const Track> tracks, const GroundCamera& view) {
  std::vector<StandIn> stand_ins;
  for (Track track : tracks) {
    std::erase_if(track, [](const Figure& figure) { return !figure.overhang; });
    std::ranges::sort(track, std::greater(), &Figure::area_px);
    for (const Figure& figure : std::span(track).first(std::min(track.size(), kLooksPerVehicle))) {
      if (const std::optional<Standing> standing = StandingOf(figure, view))
        stand_ins.emplace_back(figure, *standing, view);
    }
  }
  return stand_ins;
}

}  // namespace

std::optional<SkyAngles> SunByVehicles(std::span<const Track> tracks, const GroundCamera& view,
                                       std::optional<double> elevation_deg) {
  const std::vector<StandIn> stand_ins = StandInsFor(tracks, view);
  if (stand_ins.empty()) return std::nullopt;
  SkyAngles best;
  float least_misfit = std::numeric_limits<float>::infinity();
  const auto consider = [&](SkyAngles angles) {
    angles.elevation_deg = elevation_deg.value_or(std::clamp(angles.elevation_deg, 8.0, 75.0));
    const Eigen::Vector3f sun = DirectionInWorld(angles);
    float misfit = 0;
    for (const StandIn& stand_in : stand_ins) misfit += stand_in.Misfit(sun);
    if (misfit < least_misfit) std::tie(best, least_misfit) = std::pair(angles, misfit);
  };
  for (int azimuth_deg = 0; azimuth_deg < 360; azimuth_deg += 20) {
    for (const double trial_deg : {20, 38, 56}) consider({static_cast<double>(azimuth_deg), trial_deg});
  }
  for (const double step_deg : {10.0, 6.0, 4.0, 2.0, 1.0}) {
    const SkyAngles from = best;
    for (const auto& [right, up] :
         {std::pair(1, 0), {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {1, -1}, {-1, 1}, {-1, -1}})
      consider({WrapAzimuth(from.azimuth_deg + right * step_deg), from.elevation_deg + up * step_deg});
  }
  return std::isfinite(least_misfit) ? std::optional(best) : std::nullopt;
}

}  // namespace gnomon
