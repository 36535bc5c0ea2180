#pragma once

#include <functional>

#include "estimation/shadows/appearance.h"
#include "estimation/shadows/tint.h"

namespace gnomon {

/// Whether a caster's shadow can fall on a cell.
enum class Reach : std::uint8_t { kUnknown, kOutOfReach, kOnGround, kOnWall };

/// Sorts the pixels that changed into movers, shadows and the rest.
class ShadowDetector {
 public:
  ShadowDetector(const Grid& grid, const cv::Mat1b& ignore);

  /// Labels movers and candidates: by disparity if there is any, else by texture and colour.
  void FindCandidates(const Difference& difference, const ShadowTint& tint, float step_s);

  /// Accepts the tinted candidates that lie where `reach` says a caster's shadow can fall, and elsewhere
  /// those whose colour leaves no doubt.
  void AcceptShadows(const Difference& difference, const ShadowTint& tint,
                     const std::function<Reach(cv::Point cell)>& reach);

  const Labels& labels() const { return labels_; }
  const std::vector<cv::Point>& movers() const { return movers_; }
  const std::vector<cv::Point>& shadows() const { return shadows_; }
  /// How many candidates have the look of a shadow.
  int tinted_pixels() const { return tinted_pixels_; }
  /// 255 in the cells that hold part of a mover or shadow candidate.
  const cv::Mat1b& busy_cells() const { return busy_cells_; }

 private:
  void LabelColours(const Difference& difference, const ShadowTint& tint);
  void CleanMovers();
  void AddFeetAndHoles();

  bool BelowMover(cv::Point cell) const;

  Grid grid_;
  cv::Mat1b ignore_;
  Labels labels_;
  AppearanceTest appearance_;
  // The pixels with each label, so that no pass reads more of them than it needs.
  std::vector<cv::Point> movers_;
  std::vector<cv::Point> specks_;
  std::vector<cv::Point> darkened_;
  std::vector<cv::Point> unexplained_;
  std::vector<cv::Point> candidates_;
  std::vector<cv::Point> shadows_;
  std::vector<cv::Point> uncast_;
  cv::Mat1b busy_cells_;
  std::vector<Reach> reach_of_cells_;
  int tinted_pixels_ = 0;
};

}  // namespace gnomon
