#pragma once

#include <optional>

#include "estimation/shadows/labelling.h"

namespace gnomon {

enum class Verdict { kOpen, kSun, kNoSun };

/// Pools the frames' evidence of whether the sun shines.
class WeatherPool {
 public:
  /// `picture_change_log` is the PictureChange since the last frame. It makes earlier evidence fade.
  void Add(const SunEvidence& evidence, Seconds interval, float picture_change_log);

  Verdict verdict() const { return verdict_; }

  /// Whether many casters have been seen, and lean against a light that has a sun, or has none.
  bool Contests(bool has_sun) const;

 private:
  double LogOdds() const { return weighted_log_odds_ / (evidence_ + kWeather.prior_evidence); }

  Seconds evidence_{};
  Seconds weighted_log_odds_{};
  Seconds sun_seen_{};  ///< The evidence that came under a verdict of sun, since the picture last changed.
  Verdict verdict_ = Verdict::kOpen;
};

/// Sums how far a quantity has moved, beyond its jitter.
class Backlash {
 public:
  /// Returns the distance that this value adds.
  float Follow(float value_log, Seconds interval);

 private:
  std::optional<float> smoothed_;
  float follower_ = 0;
};

/// How much the picture has changed in the ways that a cloud changes it.
class PictureChange {
 public:
  /// `brightness_log` counts only if it `may_be_cloud`: where shade or sky is being read, the share tells.
  float Follow(float brightness_log, bool may_be_cloud, float contrast_log, float share_log,
               Seconds interval);

  /// The next readings are of another view, and count as no change.
  void Restart() { brightness_ = contrast_ = share_ = Backlash(); }

  double total_log() const { return total_log_; }
  /// Whether the background has yet to catch up with it.
  bool IsUnderWay() const { return recent_log_ > kWeather.ignored_change_log; }

 private:
  Backlash brightness_;
  Backlash contrast_;
  Backlash share_;
  float recent_log_ = 0;
  double total_log_ = 0;
};

}  // namespace gnomon
