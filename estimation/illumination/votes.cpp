#include "estimation/illumination/votes.h"

namespace gnomon {
namespace {

constexpr size_t kMostBallots = 3000;
constexpr double kPooledS = 6;
constexpr double kDoubtfulStartS = 0.7;
constexpr double kCountIntervalS = 0.28;
constexpr float kFewestVotes = 12;
constexpr float kPlentyOfVotes = 150;
constexpr float kLeastAgreement = 0.4F;
constexpr float kWidestCorrectionLog = 3.2F;
constexpr float kLightChangeThatHalves = 0.3F;
constexpr float kPeakWidth = 0.1F;

/// New votes this far from the pool, for this long, mean that the light has changed unseen by the tracker.
constexpr float kOutvotedLog = 0.25F;
constexpr float kOutvotedS = 0.35F;

/// The result follows the peak at once at first, and later with this time constant.
constexpr float kSettledTimeConstantS = 1.5F;

/// Faster than this, a small correction shows as flicker.
constexpr float kFastestCreepPerS = 0.03F;

const LogHistogram kNoVotes(-kWidestCorrectionLog, kWidestCorrectionLog);

}  // namespace

LightVotes::LightVotes() : histograms_{kNoVotes, kNoVotes, kNoVotes} { ballots_.reserve(kMostBallots); }

void LightVotes::Overrule(const Rgb& sky_share, const Rgb& tracked_share) {
  ballots_.clear();
  most_votes_ = 0;
  has_result_ = false;
  histograms_.fill(kNoVotes);
  peak_ = correction_ = sky_share / tracked_share;
}

void LightVotes::ForgetIfOutvoted(std::span<const ShadowSample> samples, const Rgb& tracked_share) {
  const Eigen::Matrix<float, 3, 4> shares = shape().Shares();
  values_.clear();
  for (const ShadowSample& sample : samples) {
    if (sample.weight[1] > 0.3F) values_.push_back(sample.SkyShare(shares)[1]);
  }
  if (!has_result_ || values_.size() < 4) return;
  const float share = correction_[1] * tracked_share[1];
  const bool outvoted = Quantile(values_, 0.2F) > share * std::exp(kOutvotedLog) ||
                        Quantile(values_, 0.8F) < share * std::exp(-kOutvotedLog);
  outvoted_s_ = outvoted ? outvoted_s_ + step_s_ : 0;
  if (outvoted_s_ > kOutvotedS) Overrule(correction_ * tracked_share, tracked_share);
}

void LightVotes::Count(const Rgb& tracked_share) {
  counted_s_ = now_s_;
  counted_about_ = peak_;
  histograms_.fill(kNoVotes);
  const Eigen::Matrix<float, 3, 4> shares = shape().Shares();
  for (const Ballot& ballot : ballots_) {
    const Rgb vote =
        (ballot.sample.SkyShare(shares) / (ballot.tracked_share * counted_about_)).max(1e-6F).log();
    // The tracker errs the more, the further the light has gone since.
    const float gone =
        (ballot.tracked_share[1] - tracked_share[1]) / std::min(ballot.tracked_share[1], tracked_share[1]);
    const Rgb weight = ballot.sample.weight / (1 + Square(gone / kLightChangeThatHalves));
    for (int channel = 0; channel < 3; ++channel)
      histograms_[static_cast<size_t>(channel)].Add(vote[channel], weight[channel]);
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
  peak_ *= elected.exp();
  most_votes_ = std::max(most_votes_, histograms_[1].total());
  if (!has_result_) correction_ = peak_;
  doubt_ = doubt;
  has_result_ = true;
}

void LightVotes::Advance(float step_s) {
  now_s_ += step_s_ = step_s;
  const float time_constant_s =
      std::min(kSettledTimeConstantS, Square(ToFloat(now_s_ - opened_s_)) / 2 + 1e-3F);
  // A few poor votes move a good result slowly.
  const float strength = std::min(1.0F, histograms_[1].total() / std::min(kPlentyOfVotes, most_votes_ + 1));
  const Rgb gap_log = (peak_ / correction_).log();
  const Rgb move_log = gap_log * BlendFactor(strength * step_s, time_constant_s);
  const bool creeps = now_s_ > opened_s_ + 2 * kDoubtfulStartS && gap_log.abs().maxCoeff() < kOutvotedLog;
  const float most_log = creeps ? kFastestCreepPerS * step_s : kWidestCorrectionLog;
  correction_ *= move_log.min(most_log).max(-most_log).exp();
}

void LightVotes::Add(std::span<const ShadowSample> samples, const Rgb& tracked_share,
                     const GroundLight& light, const std::optional<SkyObservation>& glimpse) {
  ForgetIfOutvoted(samples, tracked_share);
  if (ballots_.empty() || ballots_.back().cast_s < now_s_ - kPooledS) opened_s_ = now_s_;

  for (const ShadowSample& sample : samples) {
    if (ballots_.size() < kMostBallots) ballots_.push_back({sample, tracked_share, now_s_});
  }
  if (has_result_ && now_s_ < counted_s_ + kCountIntervalS && now_s_ > opened_s_ + 2 * kDoubtfulStartS)
    return;
  // The first votes are cast while the scene is least known, so the pool's start moves up as it grows.
  const double oldest_s =
      std::max(now_s_ - kPooledS, opened_s_ + std::min(kDoubtfulStartS, (now_s_ - opened_s_) / 2));
  ballots_.erase(ballots_.begin(), std::ranges::lower_bound(ballots_, oldest_s, {}, &Ballot::cast_s));
  if (has_result_) sky_.Improve(ballots_, peak_, light, glimpse);
  Count(tracked_share);
}

}  // namespace gnomon
