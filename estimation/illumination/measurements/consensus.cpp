#include "estimation/illumination/measurements/consensus.h"

#include <vector>

#include "estimation/numbers.h"

namespace gnomon {

std::optional<Consensus> AgreeAround(std::span<const CellReading> readings, float centre, float reach_log) {
  Rgb sum = Rgb::Zero();
  Rgb squares = Rgb::Zero();
  float weights = 0;
  float count = 0;
  for (const CellReading& reading : readings) {
    if (!(std::abs(reading.ratio.mean() - centre) <= reach_log * centre)) continue;
    sum += reading.weight * reading.ratio;
    squares += reading.weight * reading.ratio.square();
    weights += reading.weight;
    count += 1;
  }
  if (!(weights > 0 && (sum > 0).all())) return std::nullopt;
  const Rgb mean = sum / weights;
  const Rgb variance = (squares / weights / mean.square() - 1).max(0) / count;
  return Consensus{mean, (variance + Square(kTracking.least_deviation_log)).sqrt(), count, weights};
}

std::optional<Consensus> Agree(std::span<const CellReading> readings, float reach_log) {
  if (readings.empty()) return std::nullopt;
  std::vector<float> values;
  for (const CellReading& reading : readings) values.push_back(reading.ratio.mean());
  return AgreeAround(readings, Median(values), reach_log);
}

}  // namespace gnomon
