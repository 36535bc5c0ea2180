#include "estimation/illumination/wall_measurement.h"

namespace gnomon {
namespace {

constexpr int kCellsBetweenWalls = 3;
constexpr size_t kFewestWalls = 25;
/// Under a more grazing sun an error of the normal matters too much.
constexpr float kLeastSunCosine = 0.35F;
/// How much sky a wall sees is not known, so the sun must outshine it.
constexpr float kLeastSunOverSky = 1.5F;
constexpr float kAgreementLog = 0.15F;
/// Passing clouds unsettle the walls for a moment; a new albedo stays.
constexpr int kObservationsToBelieve = 6;
constexpr float kSteadyLog = 0.06F;

/// The walls' own model errs by up to the first as the sun travels; beyond the second they are believed
/// fully.
constexpr float kIgnoredChangeLog = 0.12F;
constexpr float kBelievedChangeLog = 0.22F;
constexpr float kMostTintPerChange = 0.1F;
/// While the ground is as learned, those errors are learned away in this time.
constexpr float kRelearningS = 2 * 3600;

}  // namespace

WallMeasurement::WallMeasurement(const Grid& grid) : grid_(grid) {
  for (int row = 1; row < grid.cells().height; row += kCellsBetweenWalls) {
    for (int column = 1; column < grid.cells().width; column += kCellsBetweenWalls)
      walls_.push_back({{column, row}});
  }
}

void WallMeasurement::Forget() {
  for (Wall& wall : walls_) wall = {wall.cell};
  correction_.setOnes();
}

void WallMeasurement::Observe(const Background& background, const Surfaces& surfaces, const SunAndSky& light,
                              const Eigen::Vector3f& sun_in_ground, const Rgb& ground_radiance,
                              float step_s) {
  testimonies_.clear();
  for (Wall& wall : walls_) {
    const Surface& surface = surfaces(wall.cell);
    const float sun_cosine = surface.normal.dot(sun_in_ground);
    if (surface.kind != SurfaceKind::kStanding || surface.sun_hidden || sun_cosine < kLeastSunCosine ||
        std::abs(surface.normal.z()) > 0.5F)
      continue;
    if (light.sun[1] * sun_cosine < kLeastSunOverSky * light.sky[1]) continue;
    const Background::Patch seen = background.Look(grid_.PatchOf(wall.cell));
    if (seen.clipped.any()) continue;
    const float upward = (1 + surface.normal.z()) / 2;
    testimonies_.push_back({&wall, seen.mean.max(1e-5F), light.sun * sun_cosine + light.sky * upward,
                            kPi * ground_radiance * (1 - upward)});
  }

  Rgb factor = correction_;
  bool witnessed = false;
  for (int channel = 0; channel < 3; ++channel) {
    values_.clear();
    for (const Testimony& testimony : testimonies_) {
      if (testimony.wall->agreed) values_.push_back(testimony.Factor()[channel]);
    }
    witnessed = values_.size() >= kFewestWalls;
    if (witnessed) factor[channel] = std::clamp(Median(values_), 0.1F, 10.0F);
  }
  // A correction that no wall vouches for any longer must not be learned into new ones.
  if (!witnessed && !GroundIsAsLearned()) return;
  // Rain and snow are about grey. A yellow gain is the sun, reaching walls that were learned in its absence.
  if (std::abs(std::log(factor[0] / factor[2])) >
      kIgnoredChangeLog + kMostTintPerChange * std::abs(factor.log().mean())) {
    Forget();
    return;
  }
  const float belief = Ramp(std::abs(factor.log().mean()), kIgnoredChangeLog, kBelievedChangeLog);
  const bool steady =
      belief > 0 && (!GroundIsAsLearned() || std::abs((factor / last_factor_).log().mean()) < kSteadyLog);
  steady_observations_ = steady ? std::min(steady_observations_ + 1, kObservationsToBelieve) : 0;
  last_factor_ = factor;
  correction_ = steady_observations_ == kObservationsToBelieve ? Rgb(factor.pow(belief)) : Rgb::Ones();

  const float relearning = belief > 0 ? 0 : BlendFactor(step_s, kRelearningS);
  for (const Testimony& testimony : testimonies_) {
    Wall& wall = *testimony.wall;
    const Rgb reflectance = testimony.radiance / ((belief > 0 ? factor : correction_) * testimony.from_above +
                                                  testimony.from_ground);
    const float excess =
        wall.reflectance[1] > 0 ? std::log(std::max(1e-6F, testimony.Factor()[1] / factor[1])) : 1;
    // A wall that is brighter than it can be was learned in shade.
    if (excess > 2 * kAgreementLog) wall.reflectance = reflectance;
    wall.agreed = std::abs(excess) < kAgreementLog;
    if (wall.agreed) wall.reflectance += relearning * (reflectance - wall.reflectance);
  }
}

}  // namespace gnomon
