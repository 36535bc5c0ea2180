#include "estimation/shadows/depth_labeller.h"

namespace gnomon {
namespace {

/// What changed in one row has mostly changed a few rows down as well.
constexpr int kPrefetchRows = 3;

/// Labels each changed pixel by itself. Lists the movers, the darkened pixels as candidates, and returns
/// those that neither depth nor tint explains.
std::vector<cv::Point> LabelColours(const Difference& difference, const ShadowTint& tint,
                                    const cv::Mat1b& ignore, Labelling& result) {
  std::vector<cv::Point> unexplained;
  const int last_row = difference.picture.rows - 1;
  const bool has_mask = !ignore.empty();
  const std::vector<cv::Point>& recoloured = difference.changes.pixels;
  for (size_t i = 0; i < recoloured.size(); ++i) {
    if (i % 8 == 0)
      difference.Prefetch({recoloured[i].x, std::min(recoloured[i].y + kPrefetchRows, last_row)});
    const cv::Point pixel = recoloured[i];
    if (has_mask && ignore(pixel) != 0) continue;
    const DepthChange depth_change = difference.Depth(pixel);
    if (depth_change == DepthChange::kNearer) {
      result.labels.Add(pixel, static_cast<Label>(kChanged | kMover));
      result.movers.push_back(pixel);
      continue;
    }
    int bits = kChanged;
    if (depth_change != DepthChange::kFarther) {
      const Rgb log_ratio =
          (difference.changes.bits(pixel) & kDarker) != 0 ? difference.LogRatio(pixel) : Rgb::Zero();
      const float log_attenuation = -log_ratio.sum() * (1.0F / 3);
      if (log_attenuation >= kLabelling.least_attenuation_log) {
        bits |= kDarkened | (log_attenuation > kLabelling.deepest_contact_log ? kDeep : 0) |
                (tint.FitsRoughly(log_ratio, difference.LogNoise(pixel)) ? kTinted : 0);
        result.candidates.push_back(pixel);
      }
      if ((bits & kTinted) == 0) unexplained.push_back(pixel);
    }
    result.labels.Add(pixel, static_cast<Label>(bits));
  }
  return unexplained;
}

void RemoveSpecks(Labelling& result) {
  std::vector<cv::Point> specks;
  std::erase_if(result.movers, [&](cv::Point pixel) {
    const bool is_speck = result.labels.CountAround<1>(pixel, kMover) < 5;
    if (is_speck) specks.push_back(pixel);
    return is_speck;
  });
  for (const cv::Point pixel : specks) result.labels.Remove(pixel, kMover);
}

/// Feet are too near the ground for disparity to tell, and a matcher leaves holes.
void AddFeetAndHoles(const Grid& grid, std::span<const cv::Point> unexplained, Labelling& result) {
  constexpr int kFootCells = 2;
  const auto is_below_mover = [&](cv::Point cell) {
    for (int row = std::max(0, cell.y - kFootCells); row <= cell.y; ++row) {
      if (result.busy_cells(row, cell.x) != 0) return true;
    }
    return false;
  };
  for (const cv::Point pixel : unexplained) {
    if (is_below_mover(grid.CellOf(pixel)) && result.labels.CountAround<1>(pixel, kTinted) < 3 &&
        result.labels.CountAround<1>(pixel, kChanged) >= 6) {
      result.labels.Add(pixel, kMover);
      result.movers.push_back(pixel);
    }
  }
}

}  // namespace

Labelling LabelByDepth(const Difference& difference, const ShadowTint& tint, const cv::Mat1b& ignore) {
  Labelling result(difference.grid);
  const std::vector<cv::Point> unexplained = LabelColours(difference, tint, ignore, result);
  RemoveSpecks(result);
  result.MarkBusy(difference.grid, result.movers);
  AddFeetAndHoles(difference.grid, unexplained, result);
  std::erase_if(result.candidates, [&](cv::Point pixel) {
    return result.labels.Has(pixel, kMover) || result.labels.CountAround<1>(pixel, kDarkened) < 4;
  });
  for (const cv::Point pixel : result.candidates) result.labels.Add(pixel, kCandidate);
  result.MarkBusy(difference.grid, result.candidates);
  return result;
}

void AcceptShadows(const Difference& difference, const ShadowTint& tint,
                   const std::function<Reach(cv::Point cell)>& reach, Labelling& labelling) {
  const Grid& grid = difference.grid;
  Labels& labels = labelling.labels;
  std::vector<Reach> reach_of_cells(grid.CellCount(), Reach::kUnknown);
  std::vector<cv::Point> uncast;
  for (const cv::Point pixel : labelling.candidates) {
    const cv::Point cell = grid.CellOf(pixel);
    Reach& reached = reach_of_cells[grid.IndexOf(cell)];
    if (reached == Reach::kUnknown) reached = reach(cell);
    const bool proposed =
        labels.Has(pixel, kTinted)
            ? reached != Reach::kOutOfReach ||
                  tint.FitsClosely(difference.LogRatio(pixel), difference.LogNoise(pixel))
            : reached == Reach::kOnWall && labels.CountAround<2>(pixel, kMover) == 0 &&
                  -difference.LogRatio(pixel).mean() > kLabelling.least_wall_attenuation_log;
    if (!proposed) continue;
    labels.Add(pixel, kProposed);
    if (reached == Reach::kOutOfReach) uncast.push_back(pixel);
  }
  for (const cv::Point pixel : labelling.candidates) {
    // An opening removes specks, and a closing fills what noise has left out.
    if (labels.CountAround<1>(pixel, kProposed) < (labels.Has(pixel, kProposed) ? 4 : 5)) continue;
    labels.Add(pixel, kShadow);
    labelling.shadows.push_back(pixel);
  }
  for (const cv::Point pixel : uncast) labels.Remove(pixel, kProposed);
}

}  // namespace gnomon
