#include "estimation/illumination/weather.h"

namespace gnomon {

void WeatherPool::Add(const SunEvidence& evidence, Seconds interval, float picture_change_log) {
  const Seconds glance = evidence.weight * std::min(interval, kTiming.longest_glance);
  const double kept =
      std::exp(-picture_change_log / kWeather.forgetting_change_log - interval / kWeather.memory);
  const double not_displaced = kept * std::exp(-glance / kWeather.pooled_evidence);
  evidence_ = not_displaced * evidence_ + glance;
  weighted_log_odds_ = not_displaced * weighted_log_odds_ + evidence.log_odds * glance;
  sun_seen_ *= kept;

  const double log_odds = LogOdds();
  const auto favour = [&](Verdict verdict) { return verdict == verdict_ ? kWeather.hysteresis_log_odds : 0; };
  if (log_odds + favour(Verdict::kSun) > kWeather.sun_log_odds) {
    verdict_ = Verdict::kSun;
    sun_seen_ = std::min(sun_seen_ + glance, kWeather.pooled_evidence);
  } else {
    // A sun cannot go without the picture changing.
    const bool may_be_gone = sun_seen_ < kWeather.prior_evidence && evidence_ > kWeather.prior_evidence;
    verdict_ = may_be_gone && log_odds - favour(Verdict::kNoSun) < kWeather.no_sun_log_odds ? Verdict::kNoSun
                                                                                            : Verdict::kOpen;
  }
}

bool WeatherPool::Contests(bool has_sun) const {
  const bool leans_to_sun = LogOdds() > (kWeather.sun_log_odds + kWeather.no_sun_log_odds) / 2;
  return evidence_ > kWeather.contested_after && leans_to_sun != has_sun &&
         !(has_sun && sun_seen_ > kWeather.established_sun);
}

float Backlash::Follow(float value_log, Seconds interval) {
  if (!smoothed_) smoothed_ = follower_ = value_log;
  *smoothed_ += BlendFactor(interval, kWeather.change_time_constant) * (value_log - *smoothed_);
  const float before = follower_;
  follower_ = std::clamp(follower_, *smoothed_ - kWeather.ignored_change_log,
                         *smoothed_ + kWeather.ignored_change_log);
  return std::abs(follower_ - before);
}

float PictureChange::Follow(float brightness_log, bool may_be_cloud, float contrast_log, float share_log,
                            Seconds interval) {
  const float brightening_log = brightness_.Follow(brightness_log, interval);
  const float change_log =
      std::max({may_be_cloud ? brightening_log : 0, contrast_.Follow(contrast_log, interval),
                share_.Follow(share_log, interval)});
  recent_log_ = recent_log_ * (1 - BlendFactor(interval, kWeather.change_time_constant)) + change_log;
  total_log_ += change_log;
  return change_log;
}

}  // namespace gnomon
