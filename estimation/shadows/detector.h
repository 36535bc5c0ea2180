#pragma once

#include <functional>

#include "estimation/shadows/appearance.h"
#include "estimation/shadows/tint.h"

namespace gnomon {

/// Sorts the pixels that changed into movers, shadows and the rest.
class ShadowDetector {
 public:
  ShadowDetector(const Grid& grid, const cv::Mat1b& ignore);

  /// Labels movers and candidates: by disparity if there is any, else by texture and colour.
  void FindCandidates(const Difference& difference, const ShadowTint& tint, float step_s);

  /// Accepts the tinted candidates that lie where `reach` says a caster's shadow can fall, and elsewhere
  /// those whose colour leaves no doubt.
  void AcceptShadows(const Difference& difference, const ShadowTint& tint,
                     const std::function<bool(cv::Point cell)>& reach);

  const Labels& labels() const { return labels_; }
  /// How many candidates have the look of a shadow.
  int tinted_pixels() const { return tinted_pixels_; }
  /// 255 in the cells that hold part of a mover or shadow candidate.
  const cv::Mat1b& busy_cells() const { return busy_cells_; }

 private:
  void LabelColours(const Difference& difference, const ShadowTint& tint);
  void LabelMoversByDepth(const Difference& difference);

  bool BelowMover(cv::Point cell) const;

  Grid grid_;
  cv::Mat1b ignore_;
  Labels labels_;
  AppearanceTest appearance_;
  cv::Mat1b mover_cells_;
  cv::Mat1b busy_cells_;
  cv::Mat1b reach_of_cells_;
  int tinted_pixels_ = 0;
};

}  // namespace gnomon
