#pragma once

#include <functional>

#include "estimation/background/difference.h"
#include "estimation/shadows/labelling.h"
#include "estimation/shadows/tint.h"

// Madsen and Lal, section 5: what came nearer is a mover, and what darkened at the same depth, with a
// shadow's shift in log-chromaticity, is a shadow.

namespace gnomon {

/// Whether a caster's shadow can fall on a cell.
enum class Reach : std::uint8_t { kUnknown, kOutOfReach, kOnGround, kOnWall };

/// Labels movers and candidates. `ignore` is empty, or nonzero on pixels to leave alone.
Labelling LabelByDepth(const Difference& difference, const ShadowTint& tint, const cv::Mat1b& ignore);

/// Accepts the tinted candidates that lie where `reach` says a caster's shadow can fall, and elsewhere those
/// whose colour leaves no doubt.
void AcceptShadows(const Difference& difference, const ShadowTint& tint,
                   const std::function<Reach(cv::Point cell)>& reach, Labelling& labelling);

}  // namespace gnomon
