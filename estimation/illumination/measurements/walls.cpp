#include "estimation/illumination/measurements/walls.h"

#include <utility>

#include "estimation/illumination/measurements/priors.h"

namespace gnomon {
namespace {

constexpr int kCellsBetweenWalls = 3;

}  // namespace

WallMeasurement::WallMeasurement(const Grid& grid) : grid_(grid) {
  for (int row = 1; row < grid.cells().height; row += kCellsBetweenWalls) {
    for (int column = 1; column < grid.cells().width; column += kCellsBetweenWalls)
      walls_.push_back({{column, row}});
  }
}

void WallMeasurement::Forget() {
  for (Wall& wall : walls_) wall = {wall.cell};
  gain_log_ = 0;
}

std::optional<Rgb> WallMeasurement::MedianFactor(std::span<const Reading> readings) {
  Rgb factor;
  for (int channel = 0; channel < 3; ++channel) {
    std::vector<float> values;
    for (const Reading& reading : readings) {
      if (reading.wall->agreed) values.push_back(reading.Factor()[channel]);
    }
    if (values.size() < kWall.fewest_walls) return std::nullopt;
    factor[channel] = std::clamp(Median(values), 0.1F, 10.0F);
  }
  return factor;
}

std::optional<Measurement> WallMeasurement::Read(const Background& background, const Surfaces& surfaces,
                                                 const SunAndSky& stated,
                                                 const Eigen::Vector3f& sun_in_ground,
                                                 const Rgb& ground_radiance, Seconds interval) {
  // Walls that were learned under another sun say nothing of the ground.
  if (std::exchange(sun_, sun_in_ground).dot(sun_in_ground) < std::cos(Radians(kGeometry.sun_jump_deg)))
    Forget();
  std::vector<Reading> readings;
  for (Wall& wall : walls_) {
    const Surface& surface = surfaces(wall.cell);
    const float sun_cosine = surface.normal.dot(sun_in_ground);
    if (surface.kind != SurfaceKind::kStanding || surface.sun_hidden || sun_cosine < kWall.least_sun_cosine ||
        std::abs(surface.normal.z()) > 0.5F ||
        stated.sun[1] * sun_cosine < kWall.least_sun_over_sky * stated.sky[1])
      continue;
    const Background::Patch seen = background.Look(grid_.PatchOf(wall.cell));
    if (seen.clipped.any()) continue;
    const float upward = (1 + surface.normal.z()) / 2;
    readings.push_back({&wall, seen.mean.max(1e-5F), stated.sun * sun_cosine + stated.sky * upward,
                        kPi * ground_radiance * (1 - upward)});
  }

  const std::optional<Rgb> measured = MedianFactor(readings);
  const Rgb factor = measured.value_or(Rgb::Constant(std::exp(-gain_log_)));
  const float change_log = factor.log().mean();
  // Rain and snow are about grey. A yellow gain is the sun, reaching walls that were learned in its absence.
  if (std::abs(std::log(factor[0] / factor[2])) >
      kWall.ignored_change_log + kWall.most_tint_per_change * std::abs(change_log)) {
    Forget();
    return std::nullopt;
  }
  const float belief = Ramp(std::abs(change_log), kWall.ignored_change_log, kWall.believed_change_log);
  // A change that no wall vouches for any longer must not be learned into new ones.
  gain_log_ = measured ? -belief * change_log : gain_log_ * (1 - BlendFactor(interval, kFilter.drying));
  if (!measured && belief > 0) return std::nullopt;

  const float relearning = belief > 0 ? 0 : BlendFactor(interval, kWall.relearning);
  for (const Reading& reading : readings) {
    Wall& wall = *reading.wall;
    const Rgb reflectance =
        reading.radiance / ((belief > 0 ? factor : Rgb::Ones()) * reading.from_above + reading.from_ground);
    const float excess =
        wall.reflectance[1] > 0 ? std::log(std::max(1e-6F, reading.Factor()[1] / factor[1])) : 1;
    // A wall that is brighter than it can be was learned in shade.
    if (excess > 2 * kWall.agreement_log) wall.reflectance = reflectance;
    wall.agreed = std::abs(excess) < kWall.agreement_log;
    if (wall.agreed) wall.reflectance += relearning * (reflectance - wall.reflectance);
  }
  if (!measured) return std::nullopt;
  return AlbedoGain(gain_log_, kWall.deviation_log, kWall.correlation_time);
}

}  // namespace gnomon
