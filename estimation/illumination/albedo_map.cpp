#include "estimation/illumination/albedo_map.h"

#include <opencv2/core.hpp>

namespace gnomon {
namespace {

// Depths and tolerances are in the logarithm of linear light.
constexpr float kLitTolerance = 0.12F;
constexpr float kShadeTolerance = 0.3F;
/// A shallower shadow cannot be told from the sun at all.
constexpr float kLeastContrast = 0.22F;
/// A shallower shadow cannot be told from the ground's own texture without geometry.
constexpr float kPlainContrast = 0.7F;

constexpr float kAmbienceTimeConstantS = 20;
constexpr float kShadeTimeConstantS = 900;

float DepthOf(const Rgb& ratio) { return -std::log(std::max(ratio.prod(), 1e-18F)) / 3; }

/// Whether a ratio of radiances is that of shade to sun. Still shadows lie beside what casts them, which
/// hides sky and adds bounce light.
bool LooksShaded(const Rgb& ratio, const Rgb& sky_share, float colour_tolerance) {
  const float expected = DepthOf(sky_share);
  const float depth = DepthOf(ratio);
  if (depth < 0.7F * expected || depth > expected + 0.9F) return false;
  const float blueness = std::log(ratio[2] / ratio[0]);
  const float expected_blueness = std::log(sky_share[2] / sky_share[0]);
  return blueness > 0.4F * expected_blueness - colour_tolerance &&
         blueness < expected_blueness + 0.2F + colour_tolerance;
}

Lighting JudgeKnown(const GroundPatch& patch, const Rgb& seen, const ReviewBasis& basis) {
  if (patch.KnowsLit()) {
    if (std::abs(DepthOf(seen / patch.lit)) < kLitTolerance) return Lighting::kLit;
    return LooksShaded(seen / patch.lit, basis.light.sky_share, 0.2F) ? Lighting::kShade : Lighting::kOdd;
  }
  const float rise = -DepthOf(seen / (patch.shade * patch.ShadeLight(basis.tracked_share)));
  if (rise > 0.8F * DepthOf(basis.light.sky_share)) return Lighting::kLit;
  return std::abs(rise) < kShadeTolerance ? Lighting::kShade : Lighting::kOdd;
}

}  // namespace

AlbedoMap::AlbedoMap(const Grid& grid)
    : grid_(grid),
      patches_(grid.CellCount()),
      open_cells_(grid.cells(), 0),
      shade_cells_(grid.cells(), 0),
      row_(static_cast<size_t>(grid.cells().width)) {}

Lighting AlbedoMap::JudgeUnknown(cv::Point cell, const Surfaces& surfaces, const ReviewBasis& basis) const {
  const Rgb& seen = row_[static_cast<size_t>(cell.x)];
  const float contrast = DepthOf(basis.light.sky_share);
  if (basis.typical_lit && contrast > kPlainContrast &&
      LooksShaded(seen / *basis.typical_lit, basis.light.sky_share, 0.05F)) {
    return Lighting::kShade;
  }
  if (!surfaces(cell).sun_hidden) return Lighting::kLit;

  // Ray casting must guess how thick things are, so the cell must also be darker than the open ground beside
  // it.
  constexpr int kNeighboursEachWay = 4;
  float darkest_side = std::numeric_limits<float>::infinity();
  for (const int way : {-1, 1}) {
    Rgb sum = Rgb::Zero();
    int count = 0;
    for (cv::Point other = cell; grid_.HasCell(other) && count < 2 * kNeighboursEachWay; other.x += way) {
      if (surfaces(other).kind != SurfaceKind::kGround || surfaces(other).sun_hidden) continue;
      if (++count > kNeighboursEachWay) sum += row_[static_cast<size_t>(other.x)];
    }
    if (count > kNeighboursEachWay)
      darkest_side = std::min(darkest_side, DepthOf(seen * ToFloat(count - kNeighboursEachWay) / sum));
  }
  return darkest_side > 0.6F * contrast ? Lighting::kShade : Lighting::kLit;
}

bool AlbedoMap::IsDeepInShade(cv::Point cell) const {
  return std::ranges::all_of(
      std::array<cv::Point, 4>{{{1, 0}, {-1, 0}, {0, 1}, {0, -1}}}, [&](cv::Point step) {
        return grid_.HasCell(cell + step) && (*this)(cell + step).lighting == Lighting::kShade;
      });
}

void AlbedoMap::ReviewCell(cv::Point cell, const Surfaces& surfaces, const ReviewBasis& basis) {
  GroundPatch& patch = At(cell);
  const Rgb& seen = row_[static_cast<size_t>(cell.x)];
  const auto since_s = ToFloat(basis.now_s - patch.reviewed_s);
  const bool sun_shows = DepthOf(basis.light.sky_share) > kLeastContrast;
  if (sun_shows) {
    patch.lighting = patch.KnowsLit() || patch.KnowsShade() ? JudgeKnown(patch, seen, basis)
                                                            : JudgeUnknown(cell, surfaces, basis);
  } else if (basis.trust_geometry || patch.lighting == Lighting::kUnknown) {
    patch.lighting = surfaces(cell).sun_hidden ? Lighting::kShade : Lighting::kLit;
  }

  if (patch.lighting == Lighting::kLit && !patch.KnowsLit()) patch.lit = seen;
  const bool deep = patch.lighting == Lighting::kShade && IsDeepInShade(cell);
  // The sky that a cell sees depends on where the sun is, so its look in shade holds for one stay only.
  if (!deep && patch.KnowsLit()) patch.shade.setZero();
  if (const std::optional<AmbientTerms> ambience = deep ? basis.ambience(cell) : std::nullopt) {
    // Bounce light changes as the sun travels. Rays are few, so what they find is averaged.
    const float blend = patch.KnowsShade() ? BlendFactor(since_s, kAmbienceTimeConstantS) : 1;
    patch.sky += blend * (ambience->sky_visibility.head<3>().mean() - patch.sky);
    patch.bounce += blend * (ambience->bounce * basis.tracked_share / basis.light.sky_share - patch.bounce);
    // Cells that the tracker follows agree with it on average, so this only keeps idle ones from going stale.
    patch.shade += (patch.KnowsShade() ? BlendFactor(since_s, kShadeTimeConstantS) : 1) *
                   (seen / patch.ShadeLight(basis.tracked_share) - patch.shade);
  }
  patch.odd_for_s = patch.lighting == Lighting::kOdd ? patch.odd_for_s + since_s : 0;
  patch.reviewed_s = basis.now_s;
}

void AlbedoMap::ForgetShade() {
  if (cv::countNonZero(shade_cells_) == 0) return;
  shade_cells_ = 0;
  for (GroundPatch& patch : patches_) patch.shade.setZero();
}

void AlbedoMap::Review(const Background& background, const Surfaces& surfaces, const ReviewBasis& basis,
                       float share) {
  settled_ = !basis.afresh;
  const cv::Range rows = sweep_.Next(grid_.cells().height, share);
  for (int row = rows.start; row < rows.end; ++row) {
    for (cv::Point cell(0, row); cell.x < grid_.cells().width; ++cell.x) {
      GroundPatch& patch = At(cell);
      const bool on_ground = surfaces(cell).kind == SurfaceKind::kGround;
      if (basis.afresh || patch.odd_for_s > basis.timeout_s || !on_ground) {
        patch = {.lighting =
                     on_ground && patch.lighting == Lighting::kShade ? Lighting::kShade : Lighting::kUnknown,
                 .reviewed_s = basis.now_s};
      }
      if (!on_ground) continue;
      const Background::Patch seen = background.Look(grid_.PatchOf(cell));
      row_[static_cast<size_t>(cell.x)] = seen.mean.max(1e-5F) / basis.light.irradiance;
      // An albedo learned from clipped pixels is too low, and is learned again when they show.
      if (patch.clipped && !seen.clipped.any()) patch.lit.setZero();
      if (!patch.KnowsLit()) patch.clipped = seen.clipped.any();
    }
    for (cv::Point cell(0, row); cell.x < grid_.cells().width; ++cell.x) {
      const bool on_ground = surfaces(cell).kind == SurfaceKind::kGround;
      if (on_ground) ReviewCell(cell, surfaces, basis);
      open_cells_(cell) = on_ground && (*this)(cell).lighting != Lighting::kShade ? 255 : 0;
      shade_cells_(cell) = (*this)(cell).lighting == Lighting::kShade && (*this)(cell).KnowsShade() ? 255 : 0;
    }
  }
}

}  // namespace gnomon
