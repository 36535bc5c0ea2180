#include "estimation/illumination/illumination_filter.h"

#include <utility>

namespace gnomon {
namespace {

constexpr float kSamplesPerSecond = 220;
constexpr int kFewestSamplesPerFrame = 10;
constexpr int kMostSamplesPerFrame = 56;
constexpr size_t kFewestVoters = 4;

/// Albedos and scale are learned over and over for this long, while the first movers uncover the scene.
constexpr float kSettlingS = 1;
constexpr float kSettlingReviewS = 0.3F;
constexpr float kReviewS = 2.5F;
constexpr float kMostReviewShare = 0.34F;
/// Long enough for a puddle to dry; short while albedos from a low sun are being replaced.
constexpr float kOddTimeoutS = 3 * 3600;
constexpr float kOutdatedOddTimeoutS = 60;
constexpr float kScaleIntervalS = 0.45F;

constexpr float kShadowlessUntilOvercastS = 0.45F;
constexpr float kMostSteadyChange = 0.02F;  ///< From one frame to the next.
constexpr float kSteadyLightS = 0.6F;
/// Shadows with no caster may be dark clothes: against the tracked light, they must insist for this long.
constexpr double kWaitForCasterS = 120;
constexpr float kMostUncastSurprise = 1.4F;
constexpr float kSurprisedUntilBelievedS = 3;
constexpr float kVotelessUntilNewTintS = 0.6F;
/// Of the sky's share in its least channel; apart, so that the status does not flutter.
constexpr float kOvercastShare = 0.93F;
constexpr float kSunnyShare = 0.86F;
/// Below this share the sun is clear enough to set the light's colour by.
constexpr float kClearShare = 0.75F;
constexpr float kLowestSunDeg = 2;
constexpr float kSunMovedOnCosine = 0.9994F;  ///< Two degrees.

}  // namespace

IlluminationFilter::IlluminationFilter(const Rig& rig, const Grid& grid, const Surfaces& surfaces)
    : surfaces_(surfaces),
      still_ambience_(grid, surfaces, dome_),
      sampler_(still_ambience_, dome_),
      albedos_(grid),
      tracker_(grid, albedos_, surfaces),
      scale_(rig, grid, surfaces, albedos_) {}

Rgb IlluminationFilter::SkyShare() const {
  return (tracker_.light().sky_share * votes_.correction()).max(1e-3F).min(1);
}

bool IlluminationFilter::IsSettling() const { return known_for_s_ < kSettlingS; }

bool IlluminationFilter::SawShadowLately() const { return age_s_ && *age_s_ < kWaitForCasterS; }

bool IlluminationFilter::IsSteady() const { return steady_light_s_ > kSteadyLightS; }

GroundLight IlluminationFilter::Light() const {
  return {scale_.InCameraUnits(TrackedIrradiance()), overcast_ ? Rgb::Ones() : SkyShare()};
}

ShadowTint IlluminationFilter::Tint() const {
  return dimming_log_ && !overcast_ ? ShadowTint((SkyShare().log() + *dimming_log_).min(-0.05F))
                                    : ShadowTint();
}

float IlluminationFilter::Uncertainty() const {
  // The tracker holds the sky's share for minutes if it has shade to go by, else only until the next cloud.
  const float holds_s = tracker_.SeesShade() ? 1800 : 60;
  const float unmeasured =
      overcast_ ? 0.03F
                : votes_.Uncertainty() + 0.15F * BlendFactor(ToFloat(age_s_.value_or(holds_s)), holds_s);
  return unmeasured + scale_.Uncertainty();
}

void IlluminationFilter::Track(const Difference& difference, const cv::Mat1b& mover_distance, const Rgb& gain,
                               const TimeStep& step) {
  calendar_s_ += step.calendar_s;
  if (age_s_) *age_s_ += step.elapsed_s;
  steady_light_s_ = std::abs(gain[1] - 1) > kMostSteadyChange ? 0 : steady_light_s_ + step.elapsed_s;
  still_ambience_.Advance(step.AgeingS());
  votes_.Advance(step.AgeingS());
  tracker_.Follow(difference, mover_distance, gain, step.elapsed_s);
}

void IlluminationFilter::NoteShadowLook(std::span<const ShadowSample> samples, float step_s) {
  const auto median_of = [&](const auto& value_of) {
    Rgb median;
    for (int channel = 0; channel < 3; ++channel) {
      values_.clear();
      for (const ShadowSample& sample : samples) values_.push_back(value_of(sample)[channel]);
      median[channel] = std::max(1e-5F, Median(values_));
    }
    return median;
  };
  const Rgb dimming_log =
      (median_of([](const ShadowSample& sample) { return sample.shadow_over_lit; }) / SkyShare()).log();
  const Rgb lit =
      median_of([](const ShadowSample& sample) { return sample.lit_radiance; }) / TrackedIrradiance();
  const float blend = IsSettling() ? 0.5F : BlendFactor(step_s, 1);
  dimming_log_ = dimming_log_.value_or(dimming_log) * (1 - blend) + dimming_log * blend;
  typical_lit_ = typical_lit_.value_or(lit) * (1 - blend) + lit * blend;
}

bool IlluminationFilter::Doubts(std::span<const ShadowSample> samples, float step_s) {
  if (IsSettling()) return false;
  values_.clear();
  for (const ShadowSample& sample : samples) values_.push_back(sample.SkyShare(shape().Shares())[1]);
  const float ratio = Median(values_) / SkyShare()[1];
  const bool agrees = ratio < kMostUncastSurprise && ratio * kMostUncastSurprise > 1;
  surprised_s_ = agrees ? 0 : surprised_s_ + std::min(step_s, 0.1F);
  return !agrees &&
         surprised_s_ < (tracker_.SeesShade() ? kSurprisedUntilBelievedS : kSurprisedUntilBelievedS / 3);
}

void IlluminationFilter::Vote(const Difference& difference, const LightScene& scene, const TimeStep& step) {
  const int count = IsSettling() ? kMostSamplesPerFrame
                                 : std::clamp(Nearest(kSamplesPerSecond * step.elapsed_s),
                                              kFewestSamplesPerFrame, kMostSamplesPerFrame);
  const std::vector<ShadowSample>& samples = sampler_.Draw(
      difference,
      {scene.labels, scene.shadows, surfaces_, scene.view, scene.casters, Light(), GroundRadiance()}, count);
  if (samples.size() < kFewestVoters) {
    if (scene.evidence == ShadowEvidence::kPresent) voteless_s_ += step.elapsed_s;
    if (voteless_s_ > kVotelessUntilNewTintS) dimming_log_.reset();
    return;
  }
  voteless_s_ = 0;
  if (scene.evidence != ShadowEvidence::kPresent && Doubts(samples, step.elapsed_s)) return;
  if (overcast_ && !IsSettling()) tracker_.LockOnto(samples);
  votes_.Add(samples, tracker_.light().sky_share, Light(), scene.sun_in_ground ? glimpse_ : std::nullopt);
  if (!votes_.HasResult()) return;
  has_light_ = true;
  age_s_ = 0;
  NoteShadowLook(samples, step.elapsed_s);
}

void IlluminationFilter::JudgeWeather(const LightScene& scene, const TimeStep& step) {
  if (scene.evidence == ShadowEvidence::kAbsent) shadowless_s_ += step.elapsed_s;
  if (scene.evidence == ShadowEvidence::kPresent) shadowless_s_ = 0;
  const bool shadowless =
      scene.evidence == ShadowEvidence::kAbsent && shadowless_s_ > kShadowlessUntilOvercastS;
  const bool sunless = scene.night || (has_light_ && scene.sun_elevation_deg < kLowestSunDeg);
  if (sunless) {
    tracker_.ForgetSky();
    albedos_.ForgetShade();
    scale_.Adjourn();
  }
  if (shadowless || sunless) {
    votes_.Overrule(Rgb::Ones(), tracker_.light().sky_share);
    dimming_log_.reset();
    has_light_ = has_light_ || shadowless;
  }
  // No cloud takes more than the whole sun.
  const Rgb share = tracker_.light().sky_share * votes_.correction();
  if (share.minCoeff() > 1) votes_.Overrule(share / share.minCoeff(), tracker_.light().sky_share);
  overcast_ = SkyShare().minCoeff() > (overcast_ ? kSunnyShare : kOvercastShare);
}

void IlluminationFilter::ReviewAlbedos(const Difference& difference, const LightScene& scene, float share) {
  const GroundLight light = Light();
  const Eigen::Vector3f sun = scene.sun_in_ground.value_or(Eigen::Vector3f::Zero());
  if (has_light_ && SkyShare().mean() < kClearShare) sun_when_shade_showed_ = sun;
  const auto ambience = [&](cv::Point cell) -> std::optional<AmbientTerms> {
    if (!scene.view || !difference.background.has_depth()) return AmbientTerms();
    return still_ambience_.At(cell, *scene.view, difference.background, light, GroundRadiance());
  };
  const ReviewBasis basis{
      .light = {TrackedIrradiance(), has_light_ ? light.sky_share : Rgb::Ones()},
      .tracked_share = tracker_.light().sky_share,
      .typical_lit = typical_lit_,
      .trust_geometry = sun.dot(sun_when_shade_showed_) < kSunMovedOnCosine,
      .afresh = IsSettling(),
      .now_s = calendar_s_,
      .timeout_s = scale_.IsOutdatedBy(scene.sun_elevation_deg) ? kOutdatedOddTimeoutS : kOddTimeoutS,
      .ambience = [&](cv::Point cell) { return IsSettling() ? std::nullopt : ambience(cell); }};
  albedos_.Review(difference.background, surfaces_, basis, share);
}

void IlluminationFilter::FollowSkyInView(const Difference& difference, const GroundCamera& view) {
  const std::optional<SkyObservation> before =
      std::exchange(glimpse_, ObserveSky(difference, surfaces_, view, dome_));
  if (!before || !glimpse_ || overcast_) return;
  const Eigen::Matrix<float, 3, 4> shares = shape().Shares();
  tracker_.AllowForGlow((shares * glimpse_->parts).array().max(1e-3F) /
                        (shares * before->parts).array().max(1e-3F));
}

void IlluminationFilter::CheckScale(const Difference& difference, const LightScene& scene, float step_s) {
  const Rgb share = Light().sky_share;
  scale_.Check(difference, scene,
               {.light = {TrackedIrradiance(), share},
                .settling = IsSettling(),
                .overcast = overcast_,
                .clear = has_light_ && share[1] < kClearShare,
                .ground_is_in_sun = SawShadowLately()},
               step_s);
}

void IlluminationFilter::Measure(const Difference& difference, const LightScene& scene,
                                 const TimeStep& step) {
  if (scene.sun_in_ground && !scene.night) dome_.AimAt(*scene.sun_in_ground);
  const bool had_light = has_light_;
  // The edge of a cloud or of a still shadow darkens ground as a mover does, and only a caster tells which.
  const bool can_wait = difference.background.has_depth() && scene.view && SawShadowLately();
  const bool vouched = scene.evidence == ShadowEvidence::kPresent ||
                       (scene.evidence == ShadowEvidence::kNone && IsSteady() && !can_wait);
  if (!scene.night && vouched) Vote(difference, scene, step);
  JudgeWeather(scene, step);

  const bool settling = IsSettling();
  const bool first_look = had_light != has_light_ || calendar_s_ == step.calendar_s;
  // In a time lapse the light is always changing, and shadows travel too far to wait.
  const bool unsteady = tracker_.IsChanging() && step.calendar_s < 2 * step.elapsed_s;
  if (settling || !(scene.night || unsteady)) {
    const float sweep_s = settling && has_light_ ? kSettlingReviewS : kReviewS;
    ReviewAlbedos(difference, scene,
                  first_look
                      ? 1
                      : std::min(kMostReviewShare, std::max(step.elapsed_s / sweep_s, step.calendar_s / 60)));
  }
  since_scale_s_ += step.calendar_s;
  if (first_look || since_scale_s_ > kScaleIntervalS || (settling && has_light_)) {
    if (scene.view && difference.background.has_depth()) FollowSkyInView(difference, *scene.view);
    CheckScale(difference, scene, since_scale_s_);
    since_scale_s_ = 0;
  }
  if (has_light_ && !scene.night) known_for_s_ = std::min(kSettlingS, known_for_s_ + step.elapsed_s);
}

void IlluminationFilter::Recall(const Difference& difference, const LightScene& scene,
                                const GroundLight& light, const SkyShape& shape) {
  tracker_.Start(light);
  votes_.Recall(shape);
  has_light_ = true;
  overcast_ = light.sky_share.minCoeff() > kOvercastShare;
  if (scene.sun_in_ground) dome_.AimAt(*scene.sun_in_ground);
  // A pass finds the shade, and the next ones its inside, as far as a frame's rays go.
  constexpr int kPasses = 8;
  still_ambience_.Advance(kReviewS);
  for (int pass = 0; pass < kPasses; ++pass) {
    still_ambience_.Advance(0);
    ReviewAlbedos(difference, scene, 1);
    if (pass == 0) CheckScale(difference, scene, 0);
    typical_lit_ = scale_.ground_reflectance();
    if (pass == 1) known_for_s_ = kSettlingS;
  }
  tracker_.Follow(difference, cv::Mat1b(difference.grid.cells(), 255), Rgb::Ones(),
                  0);  // Learns how the sky looked.
  scale_.Recall(overcast_ ? 0 : scene.sun_elevation_deg);
}

}  // namespace gnomon
