#pragma once

#include "estimation/illumination/histogram.h"
#include "estimation/illumination/illumination_filter.h"
#include "estimation/illumination/sampler.h"

namespace gnomon {

/// How far the light has come, so that a vote of a moment ago can be carried forward.
struct LightHistory {
  Seconds age{};  ///< SceneState::watched.
  Rgb tracked_log =
      Rgb::Zero();  ///< The sum of the changes of the sky's share that the still scene has shown.
  double picture_change_log = 0;  ///< PictureChange::total_log.
};

struct Ballot {
  ShadowSample sample;
  LightHistory cast;

  /// The logarithm of the sky's share now, under a sky of these SkyShape::Shares.
  Rgb Vote(const Eigen::Matrix<float, 3, 4>& shares, const LightHistory& now) const {
    return sample.SkyShare(shares).max(1e-6F).log() + now.tracked_log - cast.tracked_log;
  }
  /// It is carried the less surely, the more the picture has changed since.
  Rgb Weight(const LightHistory& now) const {
    return sample.weight / (1 + Square(ToFloat(now.picture_change_log - cast.picture_change_log) /
                                       kVoting.halving_change_log));
  }
};

/// Pools shadow samples over some seconds, and elects the sky's share of the light by the peaks of their
/// histograms: Madsen and Lal, section 6.
class VotePool {
 public:
  VotePool();

  void Add(std::span<const ShadowSample> samples, const LightHistory& now);

  /// Nothing unless enough votes agree in every channel.
  std::optional<Measurement> Count(const SkyShape& shape, const LightHistory& now);

  /// Of the error that all votes share, at the last count.
  float bias_deviation_log() const { return bias_deviation_log_; }
  /// The time since the pool was last empty.
  Seconds Age(Seconds now) const { return IsEmptyAt(now) ? Seconds() : now - opened_; }
  std::span<const Ballot> ballots() const { return ballots_; }
  /// Of the logarithm of the sky's share, at the last count.
  const std::array<LogHistogram, 3>& histograms() const { return histograms_; }

 private:
  bool IsEmptyAt(Seconds now) const {
    return ballots_.empty() || ballots_.back().cast.age < now - kVoting.pooled;
  }

  std::vector<Ballot> ballots_;  ///< The oldest first.
  std::array<LogHistogram, 3> histograms_;
  Seconds opened_{};
  float bias_deviation_log_ = 0;
};

}  // namespace gnomon
