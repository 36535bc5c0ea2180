#include "estimation/illumination/measurements/ground.h"

#include "estimation/illumination/measurements/consensus.h"

namespace gnomon {
namespace {

constexpr int kCellsBetweenLitReadings = 6;
constexpr float kLeastLevel = 1e-4F;
constexpr float kMostLevel = 1e4F;

/// The middle of the brightest group of readings that is large enough; else their median.
float BrightestGroup(std::span<const CellReading> readings) {
  std::vector<float> values;
  for (const CellReading& reading : readings) values.push_back(reading.ratio.mean());
  std::ranges::sort(values, std::greater());
  const auto members = static_cast<size_t>(kTracking.least_lit_share * ToFloat(values.size())) + 1;
  for (size_t first = 0; first + members < values.size(); ++first) {
    if (values[first] < values[first + members] * (1 + kTracking.lit_reach_log))
      return values[first + members];
  }
  return values[values.size() / 2];
}

}  // namespace

GroundMeasurement::GroundMeasurement(const Grid& grid, float stated_albedo, float vignetting)
    : mean_(grid, vignetting),
      stated_albedo_(stated_albedo),
      reflectance_(Rgb::Constant(stated_albedo / kPi)) {}

void GroundMeasurement::Scale(const Rgb& gain) { level_ = (level_ * gain).max(kLeastLevel).min(kMostLevel); }

void GroundMeasurement::Read(const Difference& difference, const AlbedoMap& albedos,
                             const cv::Mat1b& mover_distance) {
  const Grid& grid = difference.grid;
  const float brightest = difference.response.Linear(kClippedLevel) / 1.3F;
  std::vector<CellReading> readings;
  for (int row = 0; row < grid.cells().height; row += kCellsBetweenLitReadings / 2) {
    for (cv::Point cell(row % (2 * kCellsBetweenLitReadings), row); cell.x < grid.cells().width;
         cell.x += 2 * kCellsBetweenLitReadings) {
      const GroundPatch& patch = albedos(cell);
      const Rgb expected = patch.lit * level_;
      if (mover_distance(cell) < kTracking.lit_clear_cells || !patch.KnowsLit() || patch.clipped ||
          expected.maxCoeff() > brightest)
        continue;
      readings.push_back({difference.response.Mean(difference.picture, grid.PatchOf(cell)) / expected});
    }
  }
  if (readings.size() < kTracking.fewest_lit_cells) return;
  std::optional<Consensus> lit = AgreeAround(readings, BrightestGroup(readings), kTracking.lit_reach_log);
  if (lit) lit = AgreeAround(readings, lit->ratio.mean(), kTracking.lit_reach_log);
  agreeing_share_ = lit ? lit->count / ToFloat(readings.size()) : 0;
  if (lit) Scale(lit->ratio);
}

void GroundMeasurement::ReadMean(const Difference& difference, const AlbedoMap& albedos,
                                 const std::optional<GroundCamera>& view, float blend) {
  const std::optional<GroundMean::Result> mean =
      mean_.Measure(difference.response, difference.background, albedos, level_, view);
  if (!mean) return;
  reflectance_ += (has_mean_ ? blend : 1) * (mean->radiance / level_ - reflectance_);
  clipped_share_ = mean->clipped_share;
  has_mean_ = true;
}

void GroundMeasurement::AddProbe(const AmbientTerms& ambient) {
  probes_ = std::min(probes_ + 1, kTracking.averaged_probes);
  sky_loss_ += (1 - ambient.sky_visibility.head<3>().mean() - ambient.bounce_per_share - sky_loss_) / probes_;
}

void GroundMeasurement::FollowCloud(const Rgb& share_before, const Rgb& share) {
  const auto openness_at = [&](const Rgb& at) -> Rgb {
    return (1 - sky_loss_.max(0) * (at - kFilter.usual_sky_share).max(0)).max(0.3F).log();
  };
  // Only changes are summed, so that the noise of the probes does not show in a steady light.
  openness_log_ =
      (openness_log_ + openness_at(share) - openness_at(share_before)).max(openness_at(share)).min(0);
}

Measurement GroundMeasurement::Measure() const {
  return {RowsOf(Quantity::kIrradiance) + RowsOf(Quantity::kAlbedoGain),
          StatedIrradiance().log() - openness_log_, Rgb::Constant(1e-3F)};
}

}  // namespace gnomon
