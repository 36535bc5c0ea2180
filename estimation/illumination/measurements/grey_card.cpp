#include "estimation/illumination/measurements/grey_card.h"

#include "estimation/photometry/vignetting.h"

namespace gnomon {

std::optional<Measurement> MeasureGreyCard(const ReferencePatch& card, const Difference& difference,
                                           const AlbedoMap& albedos, const Surfaces& surfaces, bool overcast,
                                           float vignetting) {
  const Background::Patch seen = difference.background.Look(card.region);
  const cv::Point cell = difference.grid.CellOf((card.region.tl() + card.region.br()) / 2);
  const GroundPatch& patch = albedos(cell);
  // A dark card looks like shade, so only geometry and a known albedo can say that it is.
  const bool in_shade = surfaces(cell).sun_hidden || patch.lighting == Lighting::kOdd ||
                        (patch.lighting == Lighting::kShade && patch.KnowsLit());
  if (seen.clipped.any() || (in_shade && !overcast)) return std::nullopt;
  return Measurement{RowsOf(Quantity::kIrradiance),
                     (kPi * seen.mean.max(1e-5F) /
                      (Rgb(card.albedo.data()) * MeanFalloff(vignetting, difference.grid, {&cell, 1})))
                         .log(),
                     Rgb::Constant(kFilter.card_deviation_log), kFilter.card_correlation_time};
}

}  // namespace gnomon
