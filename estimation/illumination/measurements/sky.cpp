#include "estimation/illumination/measurements/sky.h"

#include "estimation/illumination/measurements/consensus.h"

namespace gnomon {
namespace {

constexpr int kCellsBetweenSkyReadings = 4;

/// A patch with a greater mean radiance may be partly clipped.
float CeilingOf(const ResponseTable& response) {
  return response.Radiance(Rgb::Constant(kClippedLevel - 5)).minCoeff();
}

}  // namespace

std::optional<SkyObservation> SkyMeasurement::Observe(const Difference& difference, const Surfaces& surfaces,
                                                      float least_radiance) const {
  const Grid& grid = difference.grid;
  SkyObservation sky{Rgb::Zero(), {}};
  const float ceiling = CeilingOf(difference.response);
  size_t clipped = 0;
  for (int column = 1; column < grid.cells().width; column += kCellsBetweenSkyReadings) {
    for (cv::Point cell(column, 2); cell.y < grid.cells().height / 2; cell.y += kCellsBetweenSkyReadings) {
      const SurfaceKind kind = surfaces(cell).kind;
      if (kind != SurfaceKind::kSky && (kind != SurfaceKind::kUnknown || difference.background.has_depth()))
        break;
      const Rgb radiance = difference.response.Mean(difference.picture, grid.PatchOf(cell));
      const bool looks_like_sky =
          radiance[2] > std::max(kTracking.blue_over_red_of_sky * radiance[0], least_radiance);
      if (!difference.background.has_depth() && !looks_like_sky && looks_[grid.IndexOf(cell)][0] == 0) break;
      sky.radiance += radiance;
      clipped += radiance[1] > ceiling ? 1 : 0;
      sky.cells.push_back(cell);
    }
  }
  if (sky.cells.size() < kTracking.fewest_sky_cells) return std::nullopt;
  sky.radiance = (sky.radiance / ToFloat(sky.cells.size())).max(1e-5F);
  sky.is_clipped = 10 * clipped >= sky.cells.size();
  return sky;
}

std::optional<ShareReading> SkyMeasurement::Read(const Difference& difference, const SkyObservation& sky,
                                                 const GroundLight& expected) {
  const float ceiling = CeilingOf(difference.response);
  std::vector<CellReading> readings;
  for (const cv::Point cell : sky.cells) {
    const Rgb radiance =
        difference.response.Mean(difference.picture, difference.grid.PatchOf(cell)).max(1e-5F);
    if (radiance[0] > ceiling) continue;
    const Rgb seen = radiance / (expected.irradiance * expected.sky_share);
    Rgb& look = looks_[difference.grid.IndexOf(cell)];
    if (look[0] == 0) {
      look = (radiance < ceiling).select(seen, 0);
    } else {
      // A pale sky clips in blue first; red then speaks for all.
      const Rgb ratio = seen / look;
      readings.push_back({(radiance < ceiling && look > 0).select(ratio, ratio[0])});
    }
  }
  const std::optional<Consensus> consensus = Agree(readings, kTracking.shade_reach_log);
  if (!consensus || consensus->count < ToFloat(kTracking.fewest_sky_cells)) return std::nullopt;
  return ShareReading{{ShareAsSeenWith(Quantity::kSkyBias), (expected.sky_share * consensus->ratio).log(),
                       consensus->deviation_log},
                      Quantity::kSkyBias,
                      kTracking.sky_error};
}

}  // namespace gnomon
