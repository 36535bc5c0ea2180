#pragma once

#include "estimation/illumination/histogram.h"
#include "estimation/illumination/sky_fit.h"

namespace gnomon {

/// Pools shadow samples over some seconds, and elects the sky's share of the light and its shape.
///
/// A sample votes on the factor by which the tracker's share was off when it was taken, not on the share
/// itself. So a cloud does not spoil the pool, and the pool adds no lag.
class LightVotes {
 public:
  LightVotes();

  /// Ages the pool, and moves the result towards its peak.
  void Advance(float step_s);

  /// Adds a frame's samples. A few frames that all disagree with the pool replace it.
  void Add(std::span<const ShadowSample> samples, const Rgb& tracked_share, const GroundLight& light,
           const std::optional<SkyObservation>& glimpse);

  /// Forgets the votes and takes the factor that gives this share.
  void Overrule(const Rgb& sky_share, const Rgb& tracked_share);

  /// Whether enough votes agree in every channel.
  bool HasResult() const { return has_result_; }
  const Rgb& correction() const { return correction_; }
  const SkyShape& shape() const { return sky_.shape(); }
  void Recall(const SkyShape& shape) { sky_.Recall(shape); }

  /// The relative error to expect of the result: that of the peak, and the way that is left to go to it.
  float Uncertainty() const { return std::hypot(doubt_, (peak_ / correction_).log().abs().maxCoeff()); }

  /// The logarithm of a channel's present correction on its histogram.
  Rgb ElectedLog() const { return (correction_ / counted_about_).log(); }
  /// Of the correction, over a recent one.
  const std::array<LogHistogram, 3>& histograms() const { return histograms_; }

 private:
  void ForgetIfOutvoted(std::span<const ShadowSample> samples, const Rgb& tracked_share);
  void Count(const Rgb& tracked_share);

  std::vector<Ballot> ballots_;  ///< The oldest first.
  std::array<LogHistogram, 3> histograms_;
  std::vector<float> values_;

  Rgb correction_ = Rgb::Ones();
  SkyFit sky_;
  Rgb peak_ = Rgb::Ones();
  Rgb counted_about_ = Rgb::Ones();
  bool has_result_ = false;
  float doubt_ = 1;
  float most_votes_ = 0;  ///< That the result has rested on.
  double now_s_ = 0;
  float step_s_ = 0;
  double opened_s_ = 0;  ///< When the pool was last empty.
  double counted_s_ = 0;
  float outvoted_s_ = 0;
};

}  // namespace gnomon
