#include "estimation/shadows/detector.h"

namespace gnomon {
namespace {

/// A fainter darkening, in the logarithm, is the sky that a mover hides and not the sun.
constexpr float kLeastDepth = 0.13F;
/// Between its feet, that can be this much.
constexpr float kDeepestContactDimming = 0.6F;

/// A wall has its own share of the sun, so its shadows need not have the ground's tint, only this depth.
constexpr float kLeastWallDepth = 0.35F;

/// What changed in one row has mostly changed a few rows down as well.
constexpr int kPrefetchRows = 3;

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
  const int last_row = grid_.picture().height - 1;
  const bool has_mask = !ignore_.empty();
  const std::vector<cv::Point>& recoloured = difference.background.recoloured();
  for (size_t i = 0; i < recoloured.size(); ++i) {
    if (i % 8 == 0)
      difference.Prefetch({recoloured[i].x, std::min(recoloured[i].y + kPrefetchRows, last_row)});
    const cv::Point pixel = recoloured[i];
    if (has_mask && ignore_(pixel) != 0) continue;
    const DepthChange depth_change = difference.Depth(pixel);
    if (depth_change == DepthChange::kNearer) {
      labels_.Add(pixel, static_cast<Label>(kChanged | kMover));
      movers_.push_back(pixel);
      continue;
    }
    int bits = kChanged;
    if (depth_change != DepthChange::kFarther) {
      const bool darker = (difference.background.changes()(pixel) & kDarker) != 0;
      const Rgb log_ratio = darker ? difference.LogRatio(pixel) : Rgb::Zero();
      if (-log_ratio.sum() >= 3 * kLeastDepth) {
        bits |= kDarkened | (-log_ratio.sum() > 3 * kDeepestContactDimming ? kDeep : 0) |
                (has_depth && tint.FitsRoughly(log_ratio, difference.LogNoise(pixel)) ? kTinted : 0);
        darkened_.push_back(pixel);
      }
      if ((bits & kTinted) == 0) unexplained_.push_back(pixel);
    }
    labels_.Add(pixel, static_cast<Label>(bits));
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
  specks_.clear();
  std::erase_if(movers_, [&](cv::Point pixel) {
    const bool is_speck = labels_.CountAround<1>(pixel, kMover) < 5;
    if (is_speck) specks_.push_back(pixel);
    return is_speck;
  });
  for (const cv::Point pixel : specks_) labels_.Remove(pixel, kMover);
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
  std::uint8_t* const busy = busy_cells_.data;
  const Grid grid = grid_;  // A copy, which stores of bytes cannot alias.
  for (const cv::Point pixel : movers_) busy[grid.IndexOf(grid.CellOf(pixel))] = 255;
  if (difference.background.has_depth()) AddFeetAndHoles();

  tinted_pixels_ = 0;
  for (const cv::Point pixel : darkened_) {
    if (labels_.Has(pixel, kMover) || labels_.CountAround<1>(pixel, kDarkened) < 4) continue;
    labels_.Add(pixel, kCandidate);
    candidates_.push_back(pixel);
    if (labels_.Has(pixel, kTinted)) ++tinted_pixels_;
    busy[grid.IndexOf(grid.CellOf(pixel))] = 255;
  }
}

void ShadowDetector::AcceptShadows(const Difference& difference, const ShadowTint& tint,
                                   const std::function<Reach(cv::Point cell)>& reach) {
  std::ranges::fill(reach_of_cells_, Reach::kUnknown);
  uncast_.clear();
  for (const cv::Point pixel : candidates_) {
    const cv::Point cell = grid_.CellOf(pixel);
    Reach& reached = reach_of_cells_[grid_.IndexOf(cell)];
    if (reached == Reach::kUnknown) reached = reach(cell);
    const bool proposed = labels_.Has(pixel, kTinted)
                              ? reached != Reach::kOutOfReach ||
                                    tint.FitsClosely(difference.LogRatio(pixel), difference.LogNoise(pixel))
                              : reached == Reach::kOnWall && labels_.CountAround<2>(pixel, kMover) == 0 &&
                                    -difference.LogRatio(pixel).mean() > kLeastWallDepth;
    if (!proposed) continue;
    labels_.Add(pixel, kProposed);
    if (reached == Reach::kOutOfReach) uncast_.push_back(pixel);
  }
  for (const cv::Point pixel : candidates_) {
    // An opening removes specks, and a closing fills what noise has left out.
    if (labels_.CountAround<1>(pixel, kProposed) < (labels_.Has(pixel, kProposed) ? 4 : 5)) continue;
    labels_.Add(pixel, kShadow);
    shadows_.push_back(pixel);
  }
  for (const cv::Point pixel : uncast_) labels_.Remove(pixel, kProposed);
}

}  // namespace gnomon
