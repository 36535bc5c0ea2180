#include "service/server/publishing/on_air.h"

#include <algorithm>
#include <cmath>

namespace gnomon {
namespace {

using FloatSeconds = std::chrono::duration<float>;

constexpr std::chrono::seconds kLongestBridge{30};
constexpr std::chrono::seconds kFadeAfterBridge{2};

// Keeps a channel without any light from dividing by zero.
constexpr float kLeastWeight = 1e-12F;

Rgb Mix(const Rgb& from, const Rgb& to, float progress) { return from * (1 - progress) + to * progress; }

/// The sunlit brightness that an estimate's `shadow` is a share of.
Rgb SunlitLevel(const Estimate& estimate) {
  if (!estimate.light || !estimate.sun_direction) return Rgb::Ones();
  return estimate.light->OnLevelGround(DirectionInWorld(*estimate.sun_direction).z()).max(kLeastWeight);
}

/// `to`, with each light that both have only `progress` (0..1) of the way from that of `from`.
Estimate BlendLight(const Estimate& from, const Estimate& to, float progress) {
  Estimate blend = to;
  if (from.shadow && to.shadow) {
    // Weighted, so that the shadow stays the one that the blended sun and sky would cast.
    const Rgb from_level = SunlitLevel(from);
    const Rgb to_level = SunlitLevel(to);
    blend.shadow =
        Mix(*from.shadow * from_level, *to.shadow * to_level, progress) / Mix(from_level, to_level, progress);
  }
  if (from.uncertainty &&
      to.uncertainty) {  // Their errors are mostly shared, so averaging does not shrink them.
    blend.uncertainty = {std::lerp(from.uncertainty->shadow, to.uncertainty->shadow, progress),
                         std::lerp(from.uncertainty->strength, to.uncertainty->strength, progress)};
  }
  if (from.light && to.light) {
    blend.light = {Mix(from.light->sun, to.light->sun, progress),
                   Mix(from.light->sky, to.light->sky, progress)};
  }
  if (from.sky_shape && to.sky_shape) {
    blend.sky_shape = {Mix(from.sky_shape->aureole, to.sky_shape->aureole, progress),
                       Mix(from.sky_shape->horizon, to.sky_shape->horizon, progress),
                       Mix(from.sky_shape->corona, to.sky_shape->corona, progress)};
  }
  if (from.ground_radiance && to.ground_radiance) {
    blend.ground_radiance = Mix(*from.ground_radiance, *to.ground_radiance, progress);
  }
  return blend;
}

SkyAngles BlendDirection(const SkyAngles& from, const SkyAngles& to, double progress) {
  return {WrapAzimuth(from.azimuth_deg + progress * TurnBetween(to.azimuth_deg, from.azimuth_deg)),
          std::lerp(from.elevation_deg, to.elevation_deg, progress)};
}

}  // namespace

const Estimate& LightSmoother::Smooth(const Estimate& estimate) {
  if (!average_ || time_constant_.count() == 0) return average_.emplace(estimate);
  const FloatSeconds step = std::chrono::abs(estimate.moment.elapsed - average_->moment.elapsed);
  return average_.emplace(BlendLight(*average_, estimate, -std::expm1(-step / FloatSeconds(time_constant_))));
}

bool LightHold::Hold() {
  if (!given_ || !(given_->light || given_->shadow)) return false;
  held_ = given_;
  bridge_end_.reset();
  fade_.reset();
  fade_start_.reset();
  return true;
}

void LightHold::Bridge() {
  if ((!held_ || fade_) && Hold()) bridge_end_ = given_->moment.elapsed + kLongestBridge;
}

void LightHold::Release(std::chrono::nanoseconds fade) {
  if (!held_) return;
  if (fade_start_) Hold();  // A second release starts from where the first has got to.
  fade_ = fade;
  bridge_end_.reset();
}

bool LightHold::Apply(Estimate& estimate) {
  if (bridge_end_ && (estimate.shadow || estimate.moment.elapsed > *bridge_end_)) Release(kFadeAfterBridge);
  if (held_ && fade_) {
    if (!fade_start_) fade_start_ = estimate.moment.elapsed;
    const auto faded = std::chrono::abs(estimate.moment.elapsed - *fade_start_);
    if (faded >= *fade_) {
      held_.reset();
      fade_.reset();
      fade_start_.reset();
    } else {
      const float progress = FloatSeconds(faded) / FloatSeconds(*fade_);
      estimate = BlendLight(*held_, estimate, progress);
      if (held_->sun_direction && estimate.sun_direction) {
        estimate.sun_direction = BlendDirection(*held_->sun_direction, *estimate.sun_direction, progress);
      }
    }
  } else if (held_) {
    estimate.sun_direction = held_->sun_direction;
    estimate.light = held_->light;
    estimate.sky_shape = held_->sky_shape;
    estimate.ground_radiance = held_->ground_radiance;
    estimate.shadow = held_->shadow;
    estimate.uncertainty = held_->uncertainty;
  }
  given_ = estimate;
  return held_.has_value();
}

}  // namespace gnomon
