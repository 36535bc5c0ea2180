#pragma once

#include <optional>
#include <span>

#include "estimation/daylight/light.h"

namespace gnomon {

/// What one cell of the still scene shows, over what was expected of it.
struct CellReading {
  Rgb ratio;
  float weight = 1;
};

/// What the cells that agree say together.
struct Consensus {
  Rgb ratio;
  Rgb deviation_log;  ///< Of `ratio`, by their scatter.
  float count;
  float weight;
};

/// The mean of the readings whose brightness is within `reach_log` of `centre`. Nothing if there are none.
std::optional<Consensus> AgreeAround(std::span<const CellReading> readings, float centre, float reach_log);

/// The same about their median.
std::optional<Consensus> Agree(std::span<const CellReading> readings, float reach_log);

}  // namespace gnomon
