#pragma once

#include "estimation/illumination/albedo_map.h"
#include "estimation/illumination/illumination_filter.h"

namespace gnomon {

/// The irradiance by a patch of known albedo. Nothing while it is clipped, or in shade under a sun.
std::optional<Measurement> MeasureGreyCard(const ReferencePatch& card, const Difference& difference,
                                           const AlbedoMap& albedos, const Surfaces& surfaces, bool overcast,
                                           float vignetting);

}  // namespace gnomon
