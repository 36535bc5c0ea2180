#pragma once

#include "estimation/illumination/illumination_filter.h"

namespace gnomon {

/// What a part of the still scene says about the sky's share.
struct ShareReading {
  Measurement measurement;  ///< Of the share plus `bias`.
  Quantity bias;
  float error;  ///< For each unit by which it says that the light has changed.
};

/// The rows of the sky's share as a part of the scene with this bias shows it.
inline StateRows ShareAsSeenWith(Quantity bias) { return RowsOf(Quantity::kSkyShare) + RowsOf(bias); }

}  // namespace gnomon
