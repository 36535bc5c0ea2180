#pragma once

#include "estimation/histogram.h"
#include "estimation/light/sky_fit.h"

namespace gnomon {

/// Pools shadow samples over some seconds, and elects the sky's share of the light and its shape.
///
/// A sample votes on the factor by which the tracker's share was off when it was taken, not on the share
/// itself. So a cloud does not spoil the pool, and the pool adds no lag.
class LightVotes {
 public:
  LightVotes();

  /// Adds a frame's samples and counts again. If they `may_outvote` the pool, a few frames of them replace
  /// it.
  void Add(std::span<const ShadowSample> samples, const Rgb& tracked_share, const GroundLight& light,
           const std::optional<SkyGlimpse>& glimpse, float step_s, bool may_outvote);

  /// Forgets the votes and takes the factor that gives this share.
  void Overrule(const Rgb& sky_share, const Rgb& tracked_share);

  /// Whether enough votes agree in every channel.
  bool HasResult() const { return has_result_; }
  const Rgb& correction() const { return correction_; }
  const SkyShape& shape() const { return sky_.shape(); }
  void Recall(const SkyShape& shape) { sky_.Recall(shape); }

  /// The relative error to expect of the result.
  float doubt() const { return doubt_; }

  /// Of the correction.
  const std::array<LogHistogram, 3>& histograms() const { return histograms_; }

 private:
  void ForgetIfOutvoted(std::span<const ShadowSample> samples, const Rgb& tracked_share, float step_s);

  void Count(float step_s);

  std::vector<Ballot> ballots_;  ///< The oldest first.
  std::array<LogHistogram, 3> histograms_;
  std::vector<float> values_;

  Rgb correction_ = Rgb::Ones();
  SkyFit sky_;
  Rgb peak_ = Rgb::Ones();
  bool has_result_ = false;
  float doubt_ = 1;
  float counted_s_ = 0;
  float outvoted_s_ = 0;
};

}  // namespace gnomon
