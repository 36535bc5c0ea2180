#include "estimation/photometry/noise_profile.h"

#include <Eigen/Core>

namespace gnomon {
namespace {

constexpr double kRoundingVariance = 1.0 / 12;
constexpr int kReadNoiseSteps = 16;

}  // namespace

void NoiseProfile::AddPair(const cv::Vec3b* before, const cv::Vec3b* now) {
  const cv::Vec3i first = cv::Vec3i(now[0]) - cv::Vec3i(before[0]);
  const cv::Vec3i second = cv::Vec3i(now[1]) - cv::Vec3i(before[1]);
  for (int channel = 0; channel < 3; ++channel) {
    const int first_sum = now[0][channel] + before[0][channel];
    const int second_sum = now[1][channel] + before[1][channel];
    if (std::abs(first_sum - second_sum) > 2 * kNoise.flat_levels ||
        std::max(std::abs(first[channel]), std::abs(second[channel])) > kNoise.most_change_levels)
      continue;
    // The difference of two neighbours' changes is free of changes of light and exposure.
    const int bin = (first_sum + second_sum) / (4 * kLevelsPerBin);
    counts_(bin, channel) += 1;
    variances_(bin, channel) += Square(ToFloat(first[channel] - second[channel])) / 4;
    if (channel != 1) continue;
    squares_ += first[1] * first[1];
    with_neighbour_ += first[1] * second[1];
    with_red_ += first[1] * first[2];
  }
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
  return squares_ > 2 * kNoise.least_variance_levels * pairs() &&
         std::max(with_neighbour_, with_red_) < kNoise.most_correlation * squares_;
}

void NoiseProfile::FitCurves(const Response& nominal, std::span<float> costs) const {
  using Table = Eigen::Array<float, kBins, 3>;
  using Column = Eigen::Array<float, kBins, 1>;
  const Table variance_log = (variances_ / counts_.max(1) - kRoundingVariance).max(0.01).log().cast<float>();
  Table weights = (counts_ < kNoise.fewest_pairs)
                      .select(0, 1 / (2 / counts_.max(1) + Square(kNoise.law_deviation_log)))
                      .cast<float>();
  // Near black and white the noise is cut off.
  weights.topRows<2>() = 0;
  weights.bottomRows<3>() = 0;
  const Eigen::Array<float, 1, 3> totals = weights.colwise().sum() + 1e-6F;
  std::vector<ShapedLevel> edges;
  for (int edge = 0; edge <= kBins; ++edge) edges.emplace_back(nominal, ToFloat(edge * kLevelsPerBin));

  for (size_t i = 0; i < costs.size(); ++i) {
    Eigen::Array<float, kBins + 1, 1> at_edges;
    std::ranges::transform(edges, at_edges.begin(), [&](const ShapedLevel& edge) {
      return std::exp(edge.LogLinear(CurveShapes()[i]));
    });
    const Column light = (at_edges.head<kBins>() + at_edges.tail<kBins>()) / 2;
    const Column slope_log = (at_edges.tail<kBins>() - at_edges.head<kBins>()).max(1e-7F).log();
    float least = std::numeric_limits<float>::infinity();
    for (int step = 0; step <= kReadNoiseSteps; ++step) {
      const float read_noise = kNoise.most_read_noise * ToFloat(step) / kReadNoiseSteps;
      Table residuals = variance_log.colwise() + Column(2 * slope_log - (light + read_noise).log());
      // Each channel's gain is unknown.
      residuals.rowwise() -= ((weights * residuals).colwise().sum() / totals).eval();
      // Student's distribution with four degrees of freedom.
      least = std::min(least, 2.5F * (1 + weights * residuals.square() / 4).log().sum());
    }
    costs[i] = least;
  }
}

}  // namespace gnomon
