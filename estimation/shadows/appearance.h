#pragma once

#include <vector>

#include "estimation/illumination/histogram.h"
#include "estimation/shadows/difference.h"

namespace gnomon {

/// Tells shadow from object without depth. No one cue will do, so several are weighed over a few cells:
///
/// - Gravity. Going up a column, a shadow on the ground comes first, and keeps one depth. These "footings"
///   also show how deep and how blue this light's shadows are.
/// - Colour. A shadow has that depth and blueness, and so has the rest of its column; a person is mixed.
/// - Texture. What lies in shadow keeps its pattern.
/// - Light. A shadow needs a surface that the sun was shining on.
class AppearanceTest {
 public:
  explicit AppearanceTest(const Grid& grid);

  /// Sets kTinted on the darkened pixels that look like shadow, and kMover on the other changes, which it
  /// adds to `movers`.
  void Judge(const Difference& difference, float step_s, Labels& labels, std::vector<cv::Point>& movers);

 private:
  /// A changed pixel that is no speck.
  struct Spot {
    cv::Point pixel;
    float depth;     ///< Minus the mean logarithm of present over remembered light.
    float blueness;  ///< That logarithm in blue, less that in red.
    float noise;
    bool plausible;  ///< Daylight of some kind could shade it so.
    bool footing;
    size_t run;
  };

  /// Changed pixels one above the other, seen from the bottom up.
  struct Run {
    int top_row = -1;
    int length = 0;
    float fitting = 0;
    bool in_footing = true;
    float footing_depth = 0;
    int level_rows = 0;
    int implausible_rows = 0;
  };

  enum Cue { kCount, kFooting, kPurity, kDepth, kMisfit, kLogLit, kPatternKept, kPatternEnergy, kCues };
  using Cues = Eigen::Array<float, kCues, 1>;

  void ListSpots(const Difference& difference, const Labels& labels);
  static bool ContinuesFooting(const Spot& spot, Run& run);
  void LearnFromFootings(const Difference& difference, float step_s, const Labels& labels);
  void GatherCues(const Difference& difference, const Labels& labels);
  Cues SumAround(cv::Point cell, int reach) const;
  float Score(cv::Point cell) const;
  void GrowShadows(Labels& labels);

  Grid grid_;
  std::vector<Spot> spots_;
  std::vector<Run> runs_;
  std::vector<size_t> run_of_column_;
  std::vector<Cues> cues_;
  std::vector<cv::Point> active_cells_;
  std::vector<cv::Point> grown_;
  cv::Mat1f scores_;
  std::vector<float> values_;

  LogHistogram footing_depths_;
  float shadow_depth_ = 1;
  float shadow_blueness_ = 0.3F;
  float log_lit_ = 0;  ///< Of the usual ground.
};

}  // namespace gnomon
