#include "estimation/shadows/detector.h"

namespace gnomon {
namespace {

/// A fainter darkening, in the logarithm, is the sky that a mover hides and not the sun.
constexpr float kLeastDepth = 0.13F;
/// Between its feet, that can be this much.
constexpr float kDeepestContactDimming = 0.6F;

/// A wall has its own share of the sun, so its shadows need not have the ground's tint, only this depth.
constexpr float kLeastWallDepth = 0.35F;

constexpr size_t kPrefetchAhead = 48;

void Fill(cv::Mat1b& cells, std::uint8_t value) { std::memset(cells.data, value, cells.total()); }

}  // namespace

ShadowDetector::ShadowDetector(const Grid& grid, const cv::Mat1b& ignore)
    : grid_(grid),
      ignore_(ignore),
      labels_(grid.picture()),
      appearance_(grid),

      busy_cells_(grid.cells(), 0),
      reach_of_cells_(grid.CellCount()) {}

void ShadowDetector::LabelColours(const Difference& difference, const ShadowTint& tint) {
  const bool has_depth = difference.background.has_depth();
  const bool has_mask = !ignore_.empty();
  const std::vector<cv::Point>& recoloured = difference.background.recoloured();
  for (size_t i = 0; i < recoloured.size(); ++i) {
    if (i % 4 == 0 && i + kPrefetchAhead < recoloured.size())
      difference.Prefetch(recoloured[i + kPrefetchAhead]);
    const cv::Point pixel = recoloured[i];
    if (has_mask && ignore_(pixel) != 0) continue;
    const DepthChange depth_change = difference.Depth(pixel);
    if (depth_change == DepthChange::kNearer) {
      labels_.Add(pixel, static_cast<Label>(kChanged | kMover));
      movers_.push_back(pixel);
      continue;
    }
    labels_.Add(pixel, kChanged);
    if (depth_change == DepthChange::kFarther) continue;
    if ((difference.background.changes()(pixel) & kDarker) != 0) {
      const Rgb log_ratio = difference.LogRatio(pixel);
      if (-log_ratio.mean() >= kLeastDepth) {
        labels_.Add(pixel, kDarkened);
        darkened_.push_back(pixel);
        if (-log_ratio.mean() > kDeepestContactDimming) labels_.Add(pixel, kDeep);
        if (has_depth && tint.FitsRoughly(log_ratio, difference.LogNoise(pixel))) labels_.Add(pixel, kTinted);
      }
    }
    if (!labels_.Has(pixel, kTinted)) unexplained_.push_back(pixel);
  }
}

bool ShadowDetector::BelowMover(cv::Point cell) const {
  constexpr int kFootCells = 2;
  for (int row = std::max(0, cell.y - kFootCells); row <= cell.y; ++row) {
    if (busy_cells_(row, cell.x) != 0) return true;
  }
  return false;
}

void ShadowDetector::CleanMovers() {
  const auto specks = std::partition(movers_.begin(), movers_.end(), [&](cv::Point pixel) {
    return labels_.CountAround<1>(pixel, kMover) >= 5;
  });
  std::for_each(specks, movers_.end(), [&](cv::Point pixel) { labels_.Remove(pixel, kMover); });
  movers_.erase(specks, movers_.end());
}

void ShadowDetector::AddFeetAndHoles() {
  // Feet are too near the ground for disparity to tell, and a matcher leaves holes.
  for (const cv::Point pixel : unexplained_) {
    if (BelowMover(grid_.CellOf(pixel)) && labels_.CountAround<1>(pixel, kTinted) < 3 &&
        labels_.CountAround<1>(pixel, kChanged) >= 6) {
      labels_.Add(pixel, kMover);
      movers_.push_back(pixel);
    }
  }
}

void ShadowDetector::FindCandidates(const Difference& difference, const ShadowTint& tint, float step_s) {
  labels_.Clear();
  Fill(busy_cells_, 0);
  for (std::vector<cv::Point>* list : {&movers_, &darkened_, &unexplained_, &candidates_, &shadows_})
    list->clear();
  LabelColours(difference, tint);
  if (difference.background.has_depth()) {
    CleanMovers();
  } else {
    appearance_.Judge(difference, step_s, labels_, movers_);
  }
  for (const cv::Point pixel : movers_) busy_cells_(grid_.CellOf(pixel)) = 255;
  if (difference.background.has_depth()) AddFeetAndHoles();

  tinted_pixels_ = 0;
  for (const cv::Point pixel : darkened_) {
    labels_.Remove(pixel, kProposed);
    if (labels_.Has(pixel, kMover) || labels_.CountAround<1>(pixel, kDarkened) < 4) continue;
    labels_.Add(pixel, kCandidate);
    candidates_.push_back(pixel);
    if (labels_.Has(pixel, kTinted)) ++tinted_pixels_;
    busy_cells_(grid_.CellOf(pixel)) = 255;
  }
}

void ShadowDetector::AcceptShadows(const Difference& difference, const ShadowTint& tint,
                                   const std::function<Reach(cv::Point cell)>& reach) {
  std::ranges::fill(reach_of_cells_, Reach::kUnknown);
  for (const cv::Point pixel : candidates_) {
    const cv::Point cell = grid_.CellOf(pixel);
    Reach& reached = reach_of_cells_[grid_.IndexOf(cell)];
    if (reached == Reach::kUnknown) reached = reach(cell);
    const bool proposed = labels_.Has(pixel, kTinted)
                              ? reached != Reach::kOutOfReach ||
                                    tint.FitsClosely(difference.LogRatio(pixel), difference.LogNoise(pixel))
                              : reached == Reach::kOnWall && labels_.CountAround<2>(pixel, kMover) == 0 &&
                                    -difference.LogRatio(pixel).mean() > kLeastWallDepth;
    if (proposed) labels_.Add(pixel, kProposed);
  }
  for (const cv::Point pixel : candidates_) {
    // An opening removes specks, and a closing fills what noise has left out.
    if (labels_.CountAround<1>(pixel, kProposed) < (labels_.Has(pixel, kProposed) ? 4 : 5)) continue;
    labels_.Add(pixel, kShadow);
    shadows_.push_back(pixel);
  }
  for (const cv::Point pixel : candidates_) {
    const bool has_caster = labels_.Has(pixel, kShadow) &&
                            reach_of_cells_[grid_.IndexOf(grid_.CellOf(pixel))] != Reach::kOutOfReach;
    has_caster ? labels_.Add(pixel, kProposed) : labels_.Remove(pixel, kProposed);
  }
}

}  // namespace gnomon
