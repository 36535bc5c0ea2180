#include "estimation/illumination/albedo_map.h"

#include <opencv2/core.hpp>
#include <utility>

namespace gnomon {
namespace {

float LogAttenuation(const Rgb& ratio) { return -std::log(std::max(ratio.prod(), 1e-18F)) / 3; }

/// Whether a ratio of radiances is that of shade to sun. Still shadows lie beside what casts them, which
/// hides sky and adds bounce light.
bool LooksShaded(const Rgb& ratio, const Rgb& sky_share, float colour_tolerance) {
  const float expected = LogAttenuation(sky_share);
  const float found = LogAttenuation(ratio);
  if (found < 0.7F * expected || found > expected + 0.9F) return false;
  const float blueness = std::log(ratio[2] / ratio[0]);
  const float expected_blueness = std::log(sky_share[2] / sky_share[0]);
  return blueness > 0.4F * expected_blueness - colour_tolerance &&
         blueness < expected_blueness + 0.2F + colour_tolerance;
}

}  // namespace

AlbedoMap::AlbedoMap(const Grid& grid)
    : grid_(grid),
      patches_(grid.CellCount()),
      open_cells_(grid.cells(), 0),
      shade_cells_(grid.cells(), 0),
      row_(static_cast<size_t>(grid.cells().width)) {}

bool AlbedoMap::LooksLikeShade(cv::Point cell, const Surfaces& surfaces, const ReviewBasis& basis) const {
  const Rgb& seen = row_[static_cast<size_t>(cell.x)];
  const float contrast = LogAttenuation(basis.light.sky_share);
  if (basis.typical_lit && contrast > kAlbedo.plain_contrast_log &&
      LooksShaded(seen / *basis.typical_lit, basis.light.sky_share, 0.05F))
    return true;
  if (!surfaces(cell).sun_hidden) return false;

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
      darkest_side = std::min(darkest_side, LogAttenuation(seen * ToFloat(count - kNeighboursEachWay) / sum));
  }
  return darkest_side > 0.6F * contrast;
}

Lighting AlbedoMap::Judge(cv::Point cell, const Surfaces& surfaces, const ReviewBasis& basis) {
  GroundPatch& patch = At(cell);
  const Rgb& seen = row_[static_cast<size_t>(cell.x)];
  const float contrast = LogAttenuation(basis.light.sky_share);
  const bool as_learned =
      !patch.KnowsLit() || std::abs(LogAttenuation(seen / patch.lit)) < kAlbedo.lit_tolerance_log;
  const Lighting if_open = as_learned ? Lighting::kLit : Lighting::kOdd;
  if (contrast < kAlbedo.least_contrast_log) {
    const bool is_stale = basis.sun.dot(sun_when_shade_showed_) < std::cos(Radians(kAlbedo.sun_moved_on_deg));
    return (is_stale ? surfaces(cell).sun_hidden : patch.lighting == Lighting::kShade) ? Lighting::kShade
                                                                                       : if_open;
  }
  if (!as_learned)
    return LooksShaded(seen / patch.lit, basis.light.sky_share, 0.2F) ? Lighting::kShade : Lighting::kOdd;
  if (!patch.KnowsLit() && patch.KnowsShade()) {
    const float rise = -LogAttenuation(seen / (patch.shade * patch.ShadeLight(basis.shade_share)));
    if (rise > 0.8F * contrast) return Lighting::kLit;
    return std::abs(rise) < kAlbedo.shade_tolerance_log ? Lighting::kShade : Lighting::kOdd;
  }
  if (!LooksLikeShade(cell, surfaces, basis)) return Lighting::kLit;
  patch.lit.setZero();  // It has looked so all along, and was learned before shade could be told.
  return Lighting::kShade;
}

void AlbedoMap::LearnShade(cv::Point cell, const Surfaces& surfaces, const ReviewBasis& basis,
                           Seconds since) {
  GroundPatch& patch = At(cell);
  const auto is_shade = [&](cv::Point step) {
    return grid_.HasCell(cell + step) && At(cell + step).lighting == Lighting::kShade;
  };
  const bool is_deep =
      std::ranges::all_of(std::array<cv::Point, 5>{{{0, 0}, {1, 0}, {-1, 0}, {0, 1}, {0, -1}}}, is_shade);
  // The sky that a cell sees depends on where the sun is, so its look in shade holds for one stay only.
  if (!is_deep && patch.KnowsLit()) patch.shade.setZero();
  const bool may_be_cloud =
      patch.KnowsLit() && !surfaces(cell).sun_hidden && patch.unchanged < kAlbedo.cloud_passage;
  const bool sun_shows = LogAttenuation(basis.light.sky_share) >= kAlbedo.least_contrast_log;
  // What a cloud does to the bounce light is over when the sun returns.
  const bool is_clouded =
      patch.KnowsShade() && basis.light.sky_share[1] > kAlbedo.clouded_share_factor * patch.learned_share;
  const std::optional<AmbientTerms> ambient =
      is_deep && sun_shows && !may_be_cloud && !is_clouded ? basis.ambient(cell) : std::nullopt;
  if (!ambient) return;
  const float blend = patch.KnowsShade() ? BlendFactor(since, kAlbedo.ambient_time_constant) : 1;
  patch.learned_share = basis.light.sky_share[1];
  const float visible = ambient->sky_visibility.head<3>().mean();
  const Rgb sky = (visible + kAlbedo.trusted_bounce_change * ambient->bounce_per_share).max(visible / 4);
  const Rgb bounce = ambient->bounce + (visible - sky) * basis.light.sky_share;
  patch.sky += blend * (sky - patch.sky);
  patch.bounce += blend * (bounce.max(0) * basis.shade_share / basis.light.sky_share - patch.bounce);
  patch.shade += (patch.KnowsShade() ? BlendFactor(since, kAlbedo.shade_time_constant) : 1) *
                 (row_[static_cast<size_t>(cell.x)] / patch.ShadeLight(basis.shade_share) - patch.shade);
}

void AlbedoMap::ReviewCell(cv::Point cell, const Surfaces& surfaces, const ReviewBasis& basis) {
  GroundPatch& patch = At(cell);
  const Seconds since = basis.daylight - std::exchange(patch.reviewed, basis.daylight);
  const Lighting before = std::exchange(patch.lighting, Judge(cell, surfaces, basis));
  patch.unchanged = patch.lighting == before ? patch.unchanged + since : Seconds();
  if (patch.lighting == Lighting::kOdd &&
      patch.unchanged >= std::min(kAlbedo.patience * patch.confirmed, kAlbedo.longest_oddness)) {
    patch = {.clipped = patch.clipped, .reviewed = basis.daylight};
    patch.lighting = Judge(cell, surfaces, basis);
  }
  if (patch.lighting == before && before != Lighting::kOdd) patch.confirmed += since;
  if (patch.lighting == Lighting::kLit && !patch.KnowsLit()) patch.lit = row_[static_cast<size_t>(cell.x)];
  if (patch.lighting == Lighting::kShade || patch.KnowsShade()) LearnShade(cell, surfaces, basis, since);
}

void AlbedoMap::ForgetShade() {
  if (cv::countNonZero(shade_cells_) == 0) return;
  shade_cells_ = 0;
  for (GroundPatch& patch : patches_) patch.shade.setZero();
}

void AlbedoMap::ReviewRow(int row, const Background& background, const Surfaces& surfaces,
                          const ReviewBasis& basis) {
  for (cv::Point cell(0, row); cell.x < grid_.cells().width; ++cell.x) {
    GroundPatch& patch = At(cell);
    if (surfaces(cell).kind != SurfaceKind::kGround) {
      if (patch.lighting != Lighting::kUnknown) patch = {};
      continue;
    }
    const Background::Patch seen = background.Look(grid_.PatchOf(cell));
    row_[static_cast<size_t>(cell.x)] = seen.mean.max(1e-5F) / basis.light.irradiance;
    // An albedo learned from clipped pixels is too low, and is learned again when they show.
    if (patch.clipped && !seen.clipped.any()) patch.lit.setZero();
    if (!patch.KnowsLit()) patch.clipped = seen.clipped.any();
  }
  for (cv::Point cell(0, row); cell.x < grid_.cells().width; ++cell.x) {
    const bool on_ground = surfaces(cell).kind == SurfaceKind::kGround;
    if (on_ground) ReviewCell(cell, surfaces, basis);
    const bool in_shade = At(cell).lighting == Lighting::kShade;
    open_cells_(cell) = on_ground && !in_shade ? 255 : 0;
    shade_cells_(cell) = in_shade && At(cell).KnowsShade() ? 255 : 0;
  }
}

float AlbedoMap::Review(const Background& background, const Surfaces& surfaces, const ReviewBasis& basis,
                        float share) {
  const float revision_log = std::log(basis.light.sky_share[1] / basis.shade_share[1]);
  const float revised =
      revision_log_ ? std::min(1.0F, std::abs(revision_log - *revision_log_) / kAlbedo.full_review_change_log)
                    : 1;
  revision_log_ = revision_log;
  if (basis.light.sky_share.mean() < kFilter.clear_share) sun_when_shade_showed_ = basis.sun;
  const cv::Range rows = sweep_.Next(grid_.cells().height, share + revised);
  for (int row = rows.start; row < rows.end; ++row) ReviewRow(row, background, surfaces, basis);
  return revised;
}

}  // namespace gnomon
