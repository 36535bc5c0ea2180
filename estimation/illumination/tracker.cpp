#include "estimation/illumination/tracker.h"

namespace gnomon {
namespace {

constexpr int kCellsBetweenLitReadings = 6;
constexpr size_t kFewestLitCells = 12;
constexpr float kLitReach = 0.08F;

/// Movers hide sky from the ground around them, which shade feels the more.
constexpr std::uint8_t kLitClearCells = 3;
constexpr std::uint8_t kShadeClearCells = 10;

constexpr size_t kMostShadeCells = 200;
constexpr size_t kFewestShadeCells = 5;
constexpr size_t kFewestSkyCells = 15;
/// In cells that only the sky lights.
constexpr float kLeastShadeWorth = 8;
constexpr float kFullShadeWorth = 50;
constexpr float kTrustTimeConstantS = 1.5F;
constexpr float kSkyBiasTimeConstantS = 30;
constexpr float kShadeReach = 0.2F;
constexpr float kMostShadeStep = 1.5F;
constexpr float kAnyFactor = 1e4F;

/// While the sky's share holds still within its noise, it is averaged over this time.
constexpr float kQuietTimeConstantS = 1.5F;

constexpr float kLeastIrradiance = 1e-4F;
constexpr float kMostIrradiance = 1e3F;

}  // namespace

void LightTracker::ReadLit(const Difference& difference, const cv::Mat1b& mover_distance) {
  cells_.clear();
  other_cells_.clear();
  for (int row = 0; row < grid_.cells().height; row += kCellsBetweenLitReadings / 2) {
    for (cv::Point cell(row % (2 * kCellsBetweenLitReadings), row); cell.x < grid_.cells().width;
         cell.x += 2 * kCellsBetweenLitReadings) {
      const GroundPatch& patch = albedos_(cell);
      if (mover_distance(cell) < kLitClearCells || !patch.KnowsLit() || patch.clipped) continue;
      (patch.lighting == Lighting::kLit ? cells_ : other_cells_).push_back(cell);
    }
  }
  // When almost all the ground has turned wet or fallen into shade, that is the new normal.
  constexpr size_t kOverwhelming = 12;
  if (other_cells_.size() > kOverwhelming * cells_.size()) cells_.swap(other_cells_);

  readings_.clear();
  const float brightest = difference.tone.Linear(kClippedLevel) / 1.3F;
  for (const cv::Point cell : cells_) {
    const Rgb expected = albedos_(cell).lit * light_.irradiance;
    if (expected.maxCoeff() > brightest) continue;
    readings_.push_back({difference.tone.Mean(difference.picture, grid_.PatchOf(cell)) / expected, 1});
  }
}

void LightTracker::ReadSky(const Difference& difference) {
  constexpr int kCellsBetweenReadings = 4;
  const float ceiling = difference.tone.Linear(kClippedLevel - 5);
  // Without depth, sky is what reaches down from the top of the picture and is bright and blue.
  const bool by_look = !difference.background.has_depth();
  const float least_radiance = by_look ? light_.irradiance[1] * light_.sky_share[1] / (2 * kPi) : 0;
  sky_looks_.resize(grid_.CellCount() / kCellsBetweenReadings, Rgb::Zero());
  readings_.clear();
  for (int column = 1; column < grid_.cells().width; column += kCellsBetweenReadings) {
    for (cv::Point cell(column, 2); cell.y < grid_.cells().height / 3; cell.y += kCellsBetweenReadings) {
      const SurfaceKind kind = surfaces_(cell).kind;
      if (kind == SurfaceKind::kGround || kind == SurfaceKind::kIgnored ||
          (!by_look && kind != SurfaceKind::kSky))
        break;
      const Rgb radiance = difference.tone.Mean(difference.picture, grid_.PatchOf(cell)).max(1e-5F);
      if (radiance[0] > ceiling) continue;
      const Rgb seen = radiance / (light_.irradiance * light_.sky_share * sky_bias_);
      Rgb& look = sky_looks_[grid_.IndexOf(cell) / kCellsBetweenReadings];
      if (look[0] > 0) {
        // A pale sky clips in blue first; red then speaks for all.
        const Rgb ratio = seen / look;
        readings_.push_back({(radiance < ceiling && look > 0).select(ratio, ratio[0]), 1});
      } else if (!by_look || (radiance[2] > 1.15F * radiance[0] && radiance[2] > least_radiance)) {
        look = (radiance < ceiling).select(seen, 0);
      } else {
        break;
      }
    }
  }
}

void LightTracker::ReadShade(const Difference& difference, const cv::Mat1b& mover_distance,
                             bool cause_in_view) {
  cells_.clear();
  cv::findNonZero(albedos_.shade_cells(), cells_);
  std::erase_if(cells_, [&](cv::Point cell) {
    return mover_distance(cell) < kShadeClearCells || (cause_in_view && !surfaces_(cell).sun_hidden);
  });
  readings_.clear();
  for (size_t i = 0; i < cells_.size(); i += cells_.size() / kMostShadeCells + 1) {
    const GroundPatch& patch = albedos_(cells_[i]);
    const Rgb seen = difference.tone.Mean(difference.picture, grid_.PatchOf(cells_[i]));
    const Rgb share = (seen / (patch.shade * light_.irradiance) - patch.bounce) / patch.sky;
    const float from_sky = light_.sky_share[0] * patch.sky / patch.ShadeLight(light_.sky_share)[0];
    readings_.push_back({share / light_.sky_share, Square(Square(from_sky))});
  }
}

std::optional<float> LightTracker::MedianWithin(float factor, size_t fewest) {
  values_.clear();
  for (const Reading& reading : readings_) {
    const float value = reading.ratio.mean();
    if (value < factor && value * factor > 1) values_.push_back(value);
  }
  return values_.size() >= fewest ? std::optional(Median(values_)) : std::nullopt;
}

std::optional<LightTracker::Consensus> LightTracker::Agree(std::optional<float> middle,
                                                           float tolerance) const {
  if (!middle) return std::nullopt;
  const float centre = *middle;
  Rgb sum = Rgb::Zero();
  Rgb squares = Rgb::Zero();
  float weights = 0;
  float count = 0;
  for (const Reading& reading : readings_) {
    if (!(std::abs(reading.ratio.mean() - centre) <= tolerance * centre)) continue;
    sum += reading.weight * reading.ratio;
    squares += reading.weight * reading.ratio.square();
    weights += reading.weight;
    count += 1;
  }
  if (weights <= 0 || (sum <= 0).any()) return std::nullopt;
  const Rgb mean = sum / weights;
  return Consensus{mean, std::sqrt(std::max(1e-8F, (squares / weights / mean.square() - 1).mean()) / count),
                   count, weights};
}

std::optional<LightTracker::Consensus> LightTracker::AgreeOnShade() {
  // Light changes everywhere at once. Shade that goes cell by cell is that of a car which is driving off.
  const bool all_agreed = agreeing_shade_cells_ > 0.6F * ToFloat(readings_.size());
  std::optional<float> middle = MedianWithin(kMostShadeStep, kFewestShadeCells);
  if (!middle && all_agreed) middle = MedianWithin(kAnyFactor, 2 * kFewestShadeCells);
  const std::optional<Consensus> consensus = Agree(middle, kShadeReach);
  agreeing_shade_cells_ = consensus ? consensus->count : 0;
  return agreeing_shade_cells_ > ToFloat(readings_.size()) / 2 ? consensus : std::nullopt;
}

std::optional<LightTracker::Consensus> LightTracker::ChooseSkyWitness(const Difference& difference,
                                                                      const cv::Mat1b& mover_distance,
                                                                      float step_s) {
  if (!albedos_.IsSettled()) return std::nullopt;
  ReadSky(difference);
  const std::optional<Consensus> sky =
      readings_.size() >= kFewestSkyCells ? Agree(MedianWithin(kAnyFactor, 1), kShadeReach) : std::nullopt;

  // The sky in view is a poor sample of the dome, and shade whose cause is not in view may be mere dark
  // paint.
  ReadShade(difference, mover_distance, true);
  if (!sky && readings_.size() < 2 * kFewestShadeCells) ReadShade(difference, mover_distance, false);
  const std::optional<Consensus> shade = AgreeOnShade();
  const float earned = shade ? Ramp(shade->weight, kLeastShadeWorth, kFullShadeWorth) *
                                   Ramp(shade->count / ToFloat(readings_.size()), 0.5F, 0.9F)
                             : 0;
  shade_trust_ += BlendFactor(step_s, kTrustTimeConstantS) * (earned - shade_trust_);
  if (!sky || !shade) return sky ? sky : shade;

  // Each is trusted by degrees, and learns from the other, so that passing from one to the other makes no
  // step.
  // A quick return of the sun makes still shade look like new shadow, and leaves only odd cells to read.
  const float discord = IsChanging() ? std::abs((shade->ratio / sky->ratio).log().mean()) : 0;
  const float trust = std::min(shade_trust_, earned) * Ramp(discord, kShadeReach, kShadeReach / 4);
  const Rgb ratio = shade->ratio.pow(trust) * sky->ratio.pow(1 - trust);
  sky_bias_ *= (sky->ratio / ratio).pow(BlendFactor(step_s, kSkyBiasTimeConstantS));
  return Consensus{ratio, std::hypot(trust * shade->noise, (1 - trust) * sky->noise), shade->count,
                   shade->weight};
}

void LightTracker::ForgetSky() {
  light_.sky_share = GroundLight().sky_share;
  sky_looks_.clear();
  sky_bias_.setOnes();
}

void LightTracker::Follow(const Difference& difference, const cv::Mat1b& mover_distance, const Rgb& gain,
                          float step_s) {
  light_.irradiance *= gain;
  ReadLit(difference, mover_distance);
  // Ground that agrees with the last frame keeps the say, as long as there is much of it.
  std::optional<float> middle = MedianWithin(1 + kLitReach, std::max(kFewestLitCells, readings_.size() / 3));
  if (!middle) middle = MedianWithin(kAnyFactor, kFewestLitCells);
  if (const std::optional<Consensus> lit = Agree(middle, kLitReach)) light_.irradiance *= lit->ratio;
  light_.irradiance = light_.irradiance.max(kLeastIrradiance).min(kMostIrradiance);

  const std::optional<Consensus> shade = ChooseSkyWitness(difference, mover_distance, step_s);
  sees_shade_ = shade.has_value();
  if (!shade) return;
  // Shade is dark and noisy, so it is averaged until it shows a change that noise cannot explain.
  const Rgb change = shade->ratio.log();
  trend_ += (change.mean() - trend_) / 2;
  const float surprise = std::max(std::abs(trend_), std::abs(change.mean()) / 2.2F) / (shade->noise + 0.002F);
  const float blend = std::max(BlendFactor(step_s, kQuietTimeConstantS), Ramp(surprise, 1.2F, 4));
  light_.sky_share = (light_.sky_share * (blend * change).exp()).max(1e-3F).min(30);
}

void LightTracker::LockOnto(std::span<const ShadowSample> samples) {
  constexpr float kLeastMismatch = 1.25F;
  values_.clear();
  for (const ShadowSample& sample : samples) {
    const GroundPatch& patch = albedos_(grid_.CellOf(sample.pixel));
    if (patch.KnowsLit() && !patch.clipped)
      values_.push_back(sample.lit_radiance[1] / (patch.lit[1] * light_.irradiance[1]));
  }
  if (values_.size() >= kFewestLitCells && Quantile(values_, 0.25F) > kLeastMismatch)
    light_.irradiance *= Median(values_);
}

}  // namespace gnomon
