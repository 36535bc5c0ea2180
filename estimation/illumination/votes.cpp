#include "estimation/illumination/votes.h"

namespace gnomon {
namespace {

/// Shares from 0.004 to 2.5.
const LogHistogram kNoVotes(-5.5F, 0.9F);

}  // namespace

VotePool::VotePool() : histograms_{kNoVotes, kNoVotes, kNoVotes} {}

void VotePool::Add(std::span<const ShadowSample> samples, const LightHistory& now) {
  if (IsEmptyAt(now.age)) opened_ = now.age;
  for (const ShadowSample& sample : samples) ballots_.push_back({sample, now});
  const Seconds oldest =
      std::max(now.age - kVoting.pooled, opened_ + std::min(kVoting.doubtful_start, (now.age - opened_) / 2));
  ballots_.erase(ballots_.begin(), std::ranges::lower_bound(ballots_, oldest, {}, [](const Ballot& ballot) {
                   return ballot.cast.age;
                 }));
}

std::optional<Measurement> VotePool::Count(const SkyShape& shape, const LightHistory& now) {
  histograms_.fill(kNoVotes);
  const Eigen::Matrix<float, 3, 4> shares = shape.Shares();
  Rgb squared_weights = Rgb::Constant(1e-9F);
  float occlusion = 0;
  for (const Ballot& ballot : ballots_) {
    const Rgb vote = ballot.Vote(shares, now);
    // What is far darker than any sky leaves the ground is more likely black cloth, if anything else votes.
    const Rgb weight =
        ballot.Weight(now) * Square(std::min(1.0F, std::exp(vote[1]) / kVoting.least_likely_share));
    squared_weights += weight.square();
    occlusion += weight[1] * (1 - shares.row(1).dot(ballot.sample.after.sky_visibility));
    for (int channel = 0; channel < 3; ++channel)
      histograms_[static_cast<size_t>(channel)].Add(vote[channel], weight[channel]);
  }
  // One width for all channels, so that they find the peak of the same voters.
  const float scatter_log = histograms_[1].FindPeak(kVoting.widest_peak_log).spread;
  const float width_log =
      std::clamp(0.7F * scatter_log, kVoting.least_peak_width_log, kVoting.widest_peak_log);
  Measurement result{RowsOf(Quantity::kSkyShare), {}, {}, kVoting.correlation_time};
  float deviation = 0.005F;
  for (int channel = 0; channel < 3; ++channel) {
    const LogHistogram& histogram = histograms_[static_cast<size_t>(channel)];
    const LogHistogram::Peak peak = histogram.FindPeak(width_log);
    const float votes = Square(histogram.total()) / squared_weights[channel];  // Kish's effective number.
    if (votes < kVoting.fewest_votes || peak.share < kVoting.least_agreement) return std::nullopt;
    result.value[channel] = peak.log_value;
    // Three tenths of the scatter are errors that all voters share.
    deviation = std::max(deviation, peak.spread / peak.share * (0.3F + 2 / std::sqrt(votes)));
  }
  const float mean_weight = histograms_[1].total() / ToFloat(ballots_.size());
  const float doubtful_log = kVoting.bias_of_doubtful_votes * deviation *
                             std::max(0.0F, std::sqrt(kVoting.clean_weight / mean_weight) - 1);
  bias_deviation_log_ =
      std::hypot(kVoting.least_bias_log, kVoting.bias_per_occlusion * occlusion / histograms_[1].total(),
                 std::min(doubtful_log, kVoting.most_bias_log));
  result.deviation.setConstant(deviation);
  return result;
}

}  // namespace gnomon
