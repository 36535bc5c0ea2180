#include "estimation/shadows/appearance.h"

namespace gnomon {
namespace {

/// Below this the darkest shadows are too noisy for their depth to bound their colour further.
constexpr float kDeepestColouredShadow = 2.2F;
constexpr float kFootingMemoryS = 4;
constexpr size_t kFewestFootings = 8;
/// In squared levels; a few flat pixels say nothing about a pattern.
constexpr float kLeastPatternEnergy = 20;

/// The shift that a sky between grey and deep blue can give, with room for noise and bounce light.
bool CouldBeDaylightShadow(const Rgb& log_ratio, float noise) {
  const float depth = std::min(-log_ratio.mean(), kDeepestColouredShadow);
  const float blueness = log_ratio[2] - log_ratio[0];
  const float greenness = log_ratio[1] - log_ratio.mean();
  return blueness > -0.12F * depth - 1.5F * noise &&
         blueness < std::min(1.6F * depth, 0.3F * depth + 1.2F) + 1.5F * noise &&
         std::abs(greenness + 0.03F * depth) < 0.06F + 0.05F * depth + 0.1F * std::abs(blueness) + noise;
}

}  // namespace

AppearanceTest::AppearanceTest(const Grid& grid)
    : grid_(grid),
      cues_(grid.CellCount(), Cues::Zero()),
      scores_(grid.cells()),
      footing_depths_(-2.5F, 2.5F) {}

bool AppearanceTest::ContinuesFooting(const Spot& spot, Run& run) {
  constexpr int kRowsOfAPlateau = 3;
  const float tolerance = 0.2F + spot.noise;
  run.implausible_rows = spot.plausible ? 0 : run.implausible_rows + 1;
  const bool on_plateau = run.level_rows >= kRowsOfAPlateau;
  if ((run.implausible_rows >= 2 && run.length > 2) || spot.depth < 0.9F * run.footing_depth - tolerance ||
      (on_plateau && spot.depth > run.footing_depth + 1.5F * tolerance)) {
    return false;
  }
  // The depth rises through the penumbra, and then holds.
  run.level_rows = spot.depth < run.footing_depth + tolerance / 2 ? run.level_rows + 1 : run.level_rows;
  run.footing_depth = on_plateau ? run.footing_depth + 0.2F * (spot.depth - run.footing_depth)
                                 : std::max(run.footing_depth, spot.depth);
  return true;
}

void AppearanceTest::ListSpots(const Difference& difference, const Labels& labels) {
  spots_.clear();
  runs_.assign(1, Run());
  run_of_column_.assign(static_cast<size_t>(grid_.picture().width), 0);
  const std::vector<cv::Point>& recoloured = difference.background.recoloured();
  for (auto pixel = recoloured.rbegin(); pixel != recoloured.rend(); ++pixel) {
    if (!labels.Has(*pixel, kChanged) || labels.CountAround<1>(*pixel, kChanged) < 4) continue;
    size_t& run_index = run_of_column_[static_cast<size_t>(pixel->x)];
    if (runs_[run_index].top_row != pixel->y + 1) {
      run_index = runs_.size();
      runs_.emplace_back();
    }
    const Rgb log_ratio = difference.LogRatio(*pixel);
    Spot spot{*pixel, -log_ratio.mean(), log_ratio[2] - log_ratio[0], difference.LogNoise(*pixel), false,
              false,  run_index};
    spot.plausible = labels.Has(*pixel, kDarkened) && CouldBeDaylightShadow(log_ratio, spot.noise);
    Run& run = runs_[run_index];
    run.top_row = pixel->y;
    ++run.length;
    run.in_footing = run.in_footing && ContinuesFooting(spot, run);
    spot.footing = run.in_footing && spot.plausible;
    spots_.push_back(spot);
  }
}

void AppearanceTest::LearnFromFootings(const Difference& difference, float step_s, const Labels& labels) {
  values_.clear();
  for (int y = grid_.picture().height / 2; y < grid_.picture().height; y += 8 * grid_.step()) {
    for (int x = y % 7; x < grid_.picture().width; x += 8 * grid_.step())
      values_.push_back(difference.tone.Log(difference.background.Levels({x, y})).mean());
  }
  log_lit_ = Median(values_);

  values_.clear();
  for (const Spot& spot : spots_) {
    if (!spot.footing || labels.CountAround<1>(spot.pixel, kProposed) < 9) continue;
    footing_depths_.Add(std::log(spot.depth), 1);
    if (std::abs(spot.depth / shadow_depth_ - 1) < 0.2F) values_.push_back(spot.blueness);
  }
  if (values_.size() >= kFewestFootings)
    shadow_blueness_ += BlendFactor(step_s, kFootingMemoryS / 8) * (Median(values_) - shadow_blueness_);
  if (footing_depths_.total() < kFewestFootings) return;
  shadow_depth_ = std::exp(footing_depths_.FindPeak(0.15F).log_value);
  footing_depths_.Fade(1 - BlendFactor(step_s, kFootingMemoryS));
}

void AppearanceTest::GatherCues(const Difference& difference, const Labels& labels) {
  const auto misfit = [&](const Spot& spot) {
    return std::abs(spot.blueness - shadow_blueness_ * std::min(1.0F, spot.depth / shadow_depth_)) /
           (0.15F + spot.noise);
  };
  for (const Spot& spot : spots_) runs_[spot.run].fitting += ToFloat(spot.plausible && misfit(spot) < 2.2F);

  for (const cv::Point cell : active_cells_) cues_[grid_.IndexOf(cell)].setZero();
  active_cells_.clear();
  const cv::Mat1f& remembered = difference.background.plane(1);
  for (const Spot& spot : spots_) {
    const cv::Point cell = grid_.CellOf(spot.pixel);
    Cues& cues = cues_[grid_.IndexOf(cell)];
    if (cues[kCount] == 0) active_cells_.push_back(cell);
    cues[kCount] += 1;
    cues[kFooting] += ToFloat(spot.footing);
    cues[kPurity] += runs_[spot.run].fitting / ToFloat(runs_[spot.run].length);
    cues[kDepth] += spot.depth;
    cues[kMisfit] += std::min(misfit(spot), 6.0F);
    cues[kLogLit] += difference.tone.Log(difference.background.Levels(spot.pixel)).mean();
    if (labels.CountAround<1>(spot.pixel, kChanged) < 9) continue;
    const float level = difference.picture(spot.pixel)[1];
    const float dimming =
        (level + difference.tone.offset() + 1) / (remembered(spot.pixel) + difference.tone.offset() + 1);
    for (const cv::Point next : {spot.pixel + cv::Point(1, 0), spot.pixel + cv::Point(0, 1)}) {
      const float slope = ToFloat(difference.picture(next)[1]) - level;
      const float expected = dimming * (remembered(next) - remembered(spot.pixel));
      cues[kPatternKept] += 2 * slope * expected;
      cues[kPatternEnergy] += Square(slope) + Square(expected) + Square(2 * difference.noise_levels);
    }
  }
}

AppearanceTest::Cues AppearanceTest::SumAround(cv::Point cell, int reach) const {
  const cv::Rect around =
      cv::Rect(cell.x - reach, cell.y - reach, 2 * reach + 1, 2 * reach + 1) & cv::Rect({}, grid_.cells());
  Cues sum = Cues::Zero();
  for (int y = around.y; y < around.br().y; ++y) {
    for (const Cues& cues :
         std::span(cues_).subspan(grid_.IndexOf({around.x, y}), static_cast<size_t>(around.width)))
      sum += cues;
  }
  return sum;
}

float AppearanceTest::Score(cv::Point cell) const {
  const Cues& own = cues_[grid_.IndexOf(cell)];
  const Cues near_sum = SumAround(cell, 1);
  const Cues wide_sum = SumAround(cell, 3);
  const Cues near = near_sum / near_sum[kCount];
  const float footing = wide_sum[kFooting] / wide_sum[kCount];
  const float pattern_kept = wide_sum[kPatternKept] / (wide_sum[kPatternEnergy] + kLeastPatternEnergy);
  const float solidity = near_sum[kCount] / Square(3 * ToFloat(grid_.step()));
  const float unlit = std::clamp(log_lit_ - near[kLogLit] - 0.5F, 0.0F, 1.5F);
  const float off_depth = std::min(1.0F, std::abs(std::log(std::max(0.05F, near[kDepth]) / shadow_depth_)));
  const float too_shallow = std::clamp(0.75F - near[kDepth] / shadow_depth_, 0.0F, 0.75F);
  // A wall that faces a low sun loses more in shadow than the ground does, but not without end.
  const float too_deep = std::clamp(own[kDepth] / own[kCount] - shadow_depth_ - 1, 0.0F, 2.0F);

  // Log odds of two ways to be a shadow; the weights are from logistic regression on labelled footage.
  const float on_ground =
      3.4F * footing + 0.5F * near[kPurity] - 3.7F * off_depth - 4 * unlit - 0.3F * near[kMisfit] - 2.2F;
  const float by_pattern = 10 * pattern_kept + 6.8F * near[kPurity] + 5 * solidity - 8 * too_deep -
                           12 * too_shallow - 4.6F * unlit - 10.8F;
  return std::max(on_ground, by_pattern);
}

void AppearanceTest::GrowShadows(Labels& labels) {
  // Beside a shadow, poorer odds will do.
  constexpr float kLeastScore = -2;
  constexpr int kFewestNeighbours = 6;
  grown_.clear();
  for (const Spot& spot : spots_) {
    if (labels.Has(spot.pixel, kDarkened) && !labels.Has(spot.pixel, kTinted) &&
        scores_(grid_.CellOf(spot.pixel)) > kLeastScore &&
        labels.CountAround<2>(spot.pixel, kTinted) >= kFewestNeighbours) {
      grown_.push_back(spot.pixel);
    }
  }
  for (const cv::Point pixel : grown_) labels.Add(pixel, kTinted);
}

void AppearanceTest::Judge(const Difference& difference, float step_s, Labels& labels,
                           std::vector<cv::Point>& movers) {
  ListSpots(difference, labels);
  for (const Spot& spot : spots_) {
    if (spot.footing) labels.Add(spot.pixel, kProposed);
  }
  LearnFromFootings(difference, step_s, labels);
  for (const Spot& spot : spots_) labels.Remove(spot.pixel, kProposed);
  GatherCues(difference, labels);
  for (const cv::Point cell : active_cells_) scores_(cell) = Score(cell);
  for (const Spot& spot : spots_) {
    if (spot.plausible && scores_(grid_.CellOf(spot.pixel)) > 0) labels.Add(spot.pixel, kTinted);
  }
  GrowShadows(labels);
  for (const Spot& spot : spots_) {
    if (!labels.Has(spot.pixel, kTinted) && labels.CountAround<2>(spot.pixel, kTinted) < 6 &&
        labels.CountAround<2>(spot.pixel, kChanged) > 12) {
      labels.Add(spot.pixel, kMover);
      movers.push_back(spot.pixel);
    }
  }
}

}  // namespace gnomon
