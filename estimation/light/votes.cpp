#include "estimation/light/votes.h"

namespace gnomon {
namespace {

constexpr size_t kMostBallots = 1600;
constexpr float kDoubtfulStartS = 0.7F;
constexpr float kFewestVotes = 20;
constexpr float kLeastAgreement = 0.4F;
constexpr float kWidestCorrectionLog = 3.2F;
constexpr float kPeakWidth = 0.1F;

/// New votes this far from the pool, for this long, mean that the light has changed unseen by the tracker.
constexpr float kOutvotedLog = 0.25F;
constexpr float kOutvotedS = 0.35F;

/// The result follows the peak at once at first, and later with this time constant.
constexpr float kSettledTimeConstantS = 2;

const LogHistogram kNoVotes(-kWidestCorrectionLog, kWidestCorrectionLog);

}  // namespace

LightVotes::LightVotes() : histograms_{kNoVotes, kNoVotes, kNoVotes} { ballots_.reserve(2 * kMostBallots); }

void LightVotes::Overrule(const Rgb& sky_share, const Rgb& tracked_share) {
  ballots_.clear();

  counted_s_ = 0;
  has_result_ = false;
  histograms_.fill(kNoVotes);
  correction_ = sky_share / tracked_share;
}

void LightVotes::ForgetIfOutvoted(std::span<const ShadowSample> samples, const Rgb& tracked_share,
                                  float step_s) {
  const Eigen::Matrix<float, 3, 4> shares = shape().Shares();
  values_.clear();
  for (const ShadowSample& sample : samples) {
    if (sample.weight[1] > 0) values_.push_back(sample.SkyShare(shares)[1]);
  }
  if (!has_result_ || values_.size() < 8) return;
  const float share = correction_[1] * tracked_share[1];
  const bool outvoted = Quantile(values_, 0.2F) > share * std::exp(kOutvotedLog) ||
                        Quantile(values_, 0.8F) < share * std::exp(-kOutvotedLog);
  outvoted_s_ = outvoted ? outvoted_s_ + step_s : 0;
  if (outvoted_s_ > kOutvotedS) Overrule(correction_ * tracked_share, tracked_share);
}

void LightVotes::Count(float step_s) {
  histograms_.fill(kNoVotes);
  const Eigen::Matrix<float, 3, 4> shares = shape().Shares();
  for (const Ballot& ballot : ballots_) {
    const Rgb vote = (ballot.sample.SkyShare(shares) / ballot.tracked_share).max(1e-6F).log();
    for (int channel = 0; channel < 3; ++channel)
      histograms_[static_cast<size_t>(channel)].Add(vote[channel], ballot.sample.weight[channel]);
  }
  Rgb elected;
  float doubt = 0;
  for (int channel = 0; channel < 3; ++channel) {
    const LogHistogram& histogram = histograms_[static_cast<size_t>(channel)];
    const LogHistogram::Peak peak = histogram.FindPeak(kPeakWidth);
    if (histogram.total() < kFewestVotes || peak.share < kLeastAgreement) return;
    elected[channel] = peak.log_value;
    doubt = std::max(doubt, peak.spread / peak.share * (0.3F + 3 / std::sqrt(histogram.total())));
  }
  const float blend =
      has_result_ ? BlendFactor(step_s, std::min(kSettledTimeConstantS, Square(counted_s_) / 2)) : 1;
  correction_ *= (blend * (elected - correction_.log())).exp();
  peak_ = elected.exp();
  doubt_ = doubt;
  has_result_ = true;
}

void LightVotes::Add(std::span<const ShadowSample> samples, const Rgb& tracked_share,
                     const GroundLight& light, const std::optional<SkyGlimpse>& glimpse, float step_s,
                     bool may_outvote) {
  if (may_outvote) ForgetIfOutvoted(samples, tracked_share, step_s);
  counted_s_ = std::min(counted_s_ + step_s, kSettledTimeConstantS + kDoubtfulStartS);
  for (const ShadowSample& sample : samples) ballots_.push_back({sample, tracked_share, counted_s_});
  // The first votes are cast while the scene is least known, so the pool's start moves up as it grows.
  const auto kept =
      std::ranges::lower_bound(ballots_, std::min(kDoubtfulStartS, counted_s_ / 2), {}, &Ballot::cast_s);
  ballots_.erase(ballots_.begin(), ballots_.size() > kMostBallots
                                       ? std::max(kept, ballots_.end() - 7 * kMostBallots / 8)
                                       : kept);

  if (has_result_) sky_.Improve(ballots_, peak_, light, glimpse);
  Count(step_s);
}

}  // namespace gnomon
