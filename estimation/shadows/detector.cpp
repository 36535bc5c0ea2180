#include "estimation/shadows/detector.h"

namespace gnomon {
namespace {

/// A fainter darkening, in the logarithm, is the sky that a mover hides and not the sun.
constexpr float kLeastDepth = 0.13F;
/// Between its feet, that can be this much.
constexpr float kDeepestContactDimming = 0.6F;

enum Reach : std::uint8_t { kNotAsked, kOutOfReach, kInReach };

void Fill(cv::Mat1b& cells, std::uint8_t value) { std::memset(cells.data, value, cells.total()); }

}  // namespace

ShadowDetector::ShadowDetector(const Grid& grid, const cv::Mat1b& ignore)
    : grid_(grid),
      ignore_(ignore),
      labels_(grid.picture()),
      appearance_(grid),
      mover_cells_(grid.cells(), 0),
      busy_cells_(grid.cells(), 0),
      reach_of_cells_(grid.cells(), kNotAsked) {}

void ShadowDetector::LabelColours(const Difference& difference, const ShadowTint& tint) {
  for (const cv::Point pixel : difference.background.recoloured()) {
    if (!ignore_.empty() && ignore_(pixel) != 0) continue;
    const std::uint8_t change = difference.background.changes()(pixel);
    labels_.Add(pixel, kChanged);
    if ((change & kNearer) != 0) labels_.Add(pixel, kProposed);
    if ((change & (kDarker | kNearer | kFarther)) != kDarker) continue;
    const Rgb log_ratio = difference.LogRatio(pixel);
    if (-log_ratio.mean() < kLeastDepth) continue;
    labels_.Add(pixel, kDarkened);
    if (-log_ratio.mean() > kDeepestContactDimming) labels_.Add(pixel, kDeep);
    if (difference.background.has_depth() && tint.FitsRoughly(log_ratio, difference.LogNoise(pixel)))
      labels_.Add(pixel, kTinted);
  }
}

bool ShadowDetector::BelowMover(cv::Point cell) const {
  constexpr int kFootCells = 2;
  for (int row = std::max(0, cell.y - kFootCells); row <= cell.y; ++row) {
    if (mover_cells_(row, cell.x) != 0) return true;
  }
  return false;
}

void ShadowDetector::LabelMoversByDepth(const Difference& difference) {
  Fill(mover_cells_, 0);
  for (const cv::Point pixel : difference.background.recoloured()) {
    if (!labels_.Has(pixel, kProposed) || labels_.CountAround<1>(pixel, kProposed) < 5) continue;
    labels_.Add(pixel, kMover);
    mover_cells_(grid_.CellOf(pixel)) = 255;
  }
  // Feet are too near the ground for disparity to tell, and a matcher leaves holes.
  for (const cv::Point pixel : difference.background.recoloured()) {
    const bool unexplained = labels_.Has(pixel, kChanged) && !labels_.Has(pixel, kTinted) &&
                             !labels_.Has(pixel, kMover) &&
                             (difference.background.changes()(pixel) & kFarther) == 0;
    if (unexplained && BelowMover(grid_.CellOf(pixel)) && labels_.CountAround<1>(pixel, kTinted) < 3 &&
        labels_.CountAround<1>(pixel, kChanged) >= 6) {
      labels_.Add(pixel, kMover);
    }
  }
}

void ShadowDetector::FindCandidates(const Difference& difference, const ShadowTint& tint, float step_s) {
  labels_.Clear();
  LabelColours(difference, tint);
  if (difference.background.has_depth()) {
    LabelMoversByDepth(difference);
  } else {
    appearance_.Judge(difference, step_s, labels_);
  }
  Fill(busy_cells_, 0);
  tinted_pixels_ = 0;
  for (const cv::Point pixel : difference.background.recoloured()) {
    labels_.Remove(pixel, kProposed);
    if (!labels_.Has(pixel, kMover)) {
      if (!labels_.Has(pixel, kDarkened) || labels_.CountAround<1>(pixel, kDarkened) < 4) continue;
      labels_.Add(pixel, kCandidate);
      if (labels_.Has(pixel, kTinted)) ++tinted_pixels_;
    }
    busy_cells_(grid_.CellOf(pixel)) = 255;
  }
}

void ShadowDetector::AcceptShadows(const Difference& difference, const ShadowTint& tint,
                                   const std::function<bool(cv::Point cell)>& reach) {
  Fill(reach_of_cells_, kNotAsked);
  for (const cv::Point pixel : difference.background.recoloured()) {
    if (!labels_.Has(pixel, kCandidate) || !labels_.Has(pixel, kTinted)) continue;
    const cv::Point cell = grid_.CellOf(pixel);
    if (reach_of_cells_(cell) == kNotAsked) reach_of_cells_(cell) = reach(cell) ? kInReach : kOutOfReach;
    if (reach_of_cells_(cell) == kInReach ||
        tint.FitsClosely(difference.LogRatio(pixel), difference.LogNoise(pixel))) {
      labels_.Add(pixel, kProposed);
    }
  }
  for (const cv::Point pixel : difference.background.recoloured()) {
    if (!labels_.Has(pixel, kCandidate)) continue;
    // An opening removes specks, and a closing fills what noise has left out.
    const int needed = labels_.Has(pixel, kProposed) ? 4 : 6;
    if (labels_.CountAround<1>(pixel, kProposed) >= needed) labels_.Add(pixel, kShadow);
  }
}

}  // namespace gnomon
