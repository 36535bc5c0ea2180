#include "estimation/photometry/noise_profile.h"

#include <Eigen/Core>

namespace gnomon {
namespace {

constexpr double kRoundingVariance = 1.0 / 12;
constexpr int kReadNoiseSteps = 16;

}  // namespace

void NoiseProfile::AddPair(const cv::Vec3b* before, const cv::Vec3b* now) {
  const int first = now[0][1] - before[0][1];
  const int second = now[1][1] - before[1][1];
  const int first_sum = now[0][1] + before[0][1];
  const int second_sum = now[1][1] + before[1][1];
  if (std::abs(first_sum - second_sum) > 2 * kNoise.flat_levels ||
      std::max(std::abs(first), std::abs(second)) > kNoise.most_change_levels)
    return;
  // The difference of two neighbours' changes is free of changes of light and exposure.
  Bin& bin = bins_[static_cast<size_t>((first_sum + second_sum) / (4 * kLevelsPerBin))];
  bin.count += 1;
  bin.levels += (first_sum + second_sum) / 4.0;
  bin.variances += (first - second) * (first - second) / 4.0;
  pairs_ += 1;
  squares_ += first * first;
  with_neighbour_ += first * second;
  with_red_ += first * (now[0][2] - before[0][2]);
}

void NoiseProfile::Add(const cv::Mat3b& before, const cv::Mat3b& now, const Grid& grid,
                       const cv::Mat1b& mover_distance, cv::Range rows) {
  for (cv::Point cell(0, rows.start); cell.y < rows.end; ++cell.y) {
    for (cell.x = 0; cell.x < grid.cells().width; ++cell.x) {
      if (mover_distance(cell) < kNoise.clear_cells) continue;
      const cv::Rect patch = grid.PatchOf(cell);
      for (int y = patch.y; y < patch.br().y; ++y) {
        for (int x = patch.x; x + 1 < patch.br().x; x += 2) AddPair(&before(y, x), &now(y, x));
      }
    }
  }
}

bool NoiseProfile::IsWhite() const {
  return squares_ > 2 * kNoise.least_variance_levels * pairs_ &&
         std::max(with_neighbour_, with_red_) < kNoise.most_correlation * squares_;
}

void NoiseProfile::AddCosts(const Response& nominal, std::span<float> costs) const {
  struct Reading {
    ShapedLevel below;
    ShapedLevel above;
    float variance_log;
    float weight;
  };
  std::vector<Reading> readings;
  // Near black and white the noise is cut off.
  for (const Bin& bin : std::span(bins_).subspan(2, bins_.size() - 5)) {
    if (bin.count < kNoise.fewest_pairs) continue;
    const auto level = ToFloat(bin.levels / bin.count);
    readings.push_back({{nominal, level - 2},
                        {nominal, level + 2},
                        ToFloat(std::log(std::max(bin.variances / bin.count - kRoundingVariance, 0.01))),
                        1 / (ToFloat(2 / bin.count) + Square(kNoise.law_deviation_log))});
  }
  if (readings.size() < 3) return;

  Eigen::ArrayXf light(readings.size());
  Eigen::ArrayXf variance_log(readings.size());
  Eigen::ArrayXf weights(readings.size());
  Eigen::ArrayXf residuals(readings.size());
  for (size_t i = 0; i < costs.size(); ++i) {
    for (Eigen::Index bin = 0; const Reading& reading : readings) {
      const float below = std::exp(reading.below.LogLinear(CurveShapes()[i]));
      const float above = std::exp(reading.above.LogLinear(CurveShapes()[i]));
      light[bin] = (below + above) / 2;
      variance_log[bin] = reading.variance_log + 2 * std::log(std::max(above - below, 1e-7F));
      weights[bin++] = reading.weight;
    }
    float least = std::numeric_limits<float>::infinity();
    for (int step = 0; step <= kReadNoiseSteps; ++step) {
      residuals = variance_log - (light + kNoise.most_read_noise * ToFloat(step) / kReadNoiseSteps).log();
      residuals -= (weights * residuals).sum() / weights.sum();  // The sensor's gain is unknown.
      // Student's distribution with four degrees of freedom.
      least = std::min(least, 2.5F * (1 + weights * residuals.square() / 4).log().sum());
    }
    costs[i] += least;
  }
}

}  // namespace gnomon
