#include "estimation/illumination/measurements/shade.h"

#include "estimation/illumination/measurements/consensus.h"

namespace gnomon {
namespace {

constexpr size_t kMostCellsRead = 200;

}  // namespace

std::optional<ShareReading> ShadeMeasurement::Read(const Difference& difference, const AlbedoMap& albedos,
                                                   const Surfaces& surfaces, const cv::Mat1b& mover_distance,
                                                   const GroundLight& expected) {
  std::vector<cv::Point> cells;
  cv::findNonZero(albedos.shade_cells(), cells);
  std::erase_if(cells, [&](cv::Point cell) { return mover_distance(cell) < kTracking.shade_clear_cells; });
  // Shade whose cause is not in view may be mere dark paint.
  const auto uncaused = std::stable_partition(cells.begin(), cells.end(),
                                              [&](cv::Point cell) { return surfaces(cell).sun_hidden; });
  const bool has_cause = static_cast<size_t>(uncaused - cells.begin()) >= 2 * kTracking.fewest_shade_cells;
  if (has_cause) cells.erase(uncaused, cells.end());

  std::vector<CellReading> readings;
  for (size_t i = 0; i < cells.size(); i += cells.size() / kMostCellsRead + 1) {
    const GroundPatch& patch = albedos(cells[i]);
    const Rgb seen = difference.response.Mean(difference.picture, difference.grid.PatchOf(cells[i]));
    const Rgb share = (seen / (patch.shade * expected.irradiance) - patch.bounce) / patch.sky;
    const float from_sky = expected.sky_share[0] * patch.sky[0] / patch.ShadeLight(expected.sky_share)[0];
    readings.push_back({share / expected.sky_share, Square(Square(from_sky))});
  }
  const auto count = ToFloat(readings.size());
  const bool all_agreed = agreeing_cells_ > 0.6F * count;
  agreeing_cells_ = 0;
  const std::optional<Consensus> shade = Agree(readings, kTracking.shade_reach_log);
  if (!shade || shade->count < std::max(count / 2, ToFloat(kTracking.fewest_shade_cells)))
    return std::nullopt;
  // A few cells that brighten at once have lost their car's shadow, and not the sun.
  const bool may_step = all_agreed && shade->weight >= kTracking.full_shade_cells / 2;
  if (!may_step && std::abs(std::log(shade->ratio.mean())) > kTracking.most_shade_step_log)
    return std::nullopt;
  agreeing_cells_ = shade->count;

  const float trust = Ramp(shade->weight, kTracking.least_shade_cells, kTracking.full_shade_cells) *
                      Ramp(shade->count / count, 0.5F, 0.9F) * (has_cause ? 1 : 0.5F);
  return ShareReading{{ShareAsSeenWith(Quantity::kShadeBias), (expected.sky_share * shade->ratio).log(),
                       shade->deviation_log},
                      Quantity::kShadeBias,
                      std::lerp(kTracking.untrusted_shade_error, kTracking.shade_error, trust)};
}

}  // namespace gnomon
