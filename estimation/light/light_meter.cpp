#include "estimation/light/light_meter.h"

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
constexpr float kOddPatienceS = 3 * 3600;
constexpr float kOutdatedOddPatienceS = 60;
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
constexpr float kLowestWitnessedSunDeg = 12;
constexpr float kSunMovedOnCosine = 0.9994F;  ///< Two degrees.

}  // namespace

LightMeter::LightMeter(const Rig& rig, const Grid& grid, const Surfaces& surfaces)
    : ground_albedo_(rig.ground_albedo),
      reference_patch_(rig.reference_patch),
      grid_(grid),
      surfaces_(surfaces),
      still_ambience_(grid, surfaces, dome_),
      sampler_(still_ambience_, dome_),
      albedos_(grid),
      tracker_(grid, albedos_, surfaces),
      ground_mean_(grid),
      walls_(grid),
      ground_reflectance_(Rgb::Constant(rig.ground_albedo / kPi)) {}

Rgb LightMeter::SkyShare() const {
  return (tracker_.light().sky_share * votes_.correction()).max(1e-3F).min(1);
}

bool LightMeter::IsSteady() const { return steady_light_s_ > kSteadyLightS; }

GroundLight LightMeter::Light() const {
  return {tracker_.light().irradiance * walls_.correction() * anchor_.factor(),
          overcast_ ? Rgb::Ones() : SkyShare()};
}

ShadowTint LightMeter::Tint() const {
  return dimming_log_ && !overcast_ ? ShadowTint((SkyShare().log() + *dimming_log_).min(-0.05F))
                                    : ShadowTint();
}

float LightMeter::Doubt() const {
  // The tracker holds the sky's share for minutes if it has shade to go by, else only until the next cloud.
  const float holds_s = tracker_.SeesShade() ? 1800 : 60;
  const float unmeasured =
      overcast_ ? 0.03F : votes_.doubt() + 0.15F * BlendFactor(ToFloat(age_s_.value_or(holds_s)), holds_s);
  return unmeasured + 0.1F * clipped_share_ + (walls_.GroundIsAsLearned() ? 0 : 0.04F);
}

void LightMeter::Track(const Difference& difference, const cv::Mat1b& mover_distance, const Rgb& gain,
                       const TimeStep& step) {
  calendar_s_ += step.calendar_s;
  if (age_s_) *age_s_ += step.elapsed_s;
  steady_light_s_ = std::abs(gain[1] - 1) > kMostSteadyChange ? 0 : steady_light_s_ + step.elapsed_s;
  still_ambience_.Advance(step.AgeingS());
  votes_.Advance(step.AgeingS());
  tracker_.Follow(difference, mover_distance, gain, step.elapsed_s);
}

void LightMeter::NoteShadowLook(std::span<const ShadowSample> samples, float step_s) {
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
  const float blend = known_for_s_ < kSettlingS ? 0.5F : BlendFactor(step_s, 1);
  dimming_log_ = dimming_log_.value_or(dimming_log) * (1 - blend) + dimming_log * blend;
  typical_lit_ = typical_lit_.value_or(lit) * (1 - blend) + lit * blend;
}

bool LightMeter::Doubts(std::span<const ShadowSample> samples, float step_s) {
  if (known_for_s_ < kSettlingS) return false;
  values_.clear();
  for (const ShadowSample& sample : samples) values_.push_back(sample.SkyShare(shape().Shares())[1]);
  const float ratio = Median(values_) / SkyShare()[1];
  const bool agrees = ratio < kMostUncastSurprise && ratio * kMostUncastSurprise > 1;
  surprised_s_ = agrees ? 0 : surprised_s_ + std::min(step_s, 0.1F);
  return !agrees &&
         surprised_s_ < (tracker_.SeesShade() ? kSurprisedUntilBelievedS : kSurprisedUntilBelievedS / 3);
}

void LightMeter::Vote(const Difference& difference, const LightScene& scene, const TimeStep& step) {
  const int count = known_for_s_ < kSettlingS ? kMostSamplesPerFrame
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
  if (overcast_ && known_for_s_ >= kSettlingS) tracker_.LockOnto(samples);
  votes_.Add(samples, tracker_.light().sky_share, Light(), scene.sun_in_ground ? glimpse_ : std::nullopt);
  if (!votes_.HasResult()) return;
  has_light_ = true;
  age_s_ = 0;
  NoteShadowLook(samples, step.elapsed_s);
}

void LightMeter::JudgeWeather(const LightScene& scene, const TimeStep& step) {
  if (scene.evidence == ShadowEvidence::kAbsent) shadowless_s_ += step.elapsed_s;
  if (scene.evidence == ShadowEvidence::kPresent) shadowless_s_ = 0;
  const bool shadowless =
      scene.evidence == ShadowEvidence::kAbsent && shadowless_s_ > kShadowlessUntilOvercastS;
  const bool sunless = scene.night || (has_light_ && scene.sun_elevation_deg < kLowestSunDeg);
  if (sunless) {
    tracker_.ForgetSky();
    albedos_.ForgetShade();
    walls_.Adjourn();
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

void LightMeter::ReviewAlbedos(const Difference& difference, const LightScene& scene, float share) {
  const GroundLight light = Light();
  const Eigen::Vector3f sun = scene.sun_in_ground.value_or(Eigen::Vector3f::Zero());
  if (has_light_ && SkyShare().mean() < kClearShare) sun_when_shade_showed_ = sun;
  const auto ambience = [&](cv::Point cell) -> std::optional<Ambience> {
    if (!scene.view || !difference.background.has_depth()) return Ambience();
    return still_ambience_.At(cell, *scene.view, difference.background, light, GroundRadiance());
  };
  const ReviewBasis basis{
      .light = {TrackedIrradiance(), has_light_ ? light.sky_share : Rgb::Ones()},
      .tracked_share = tracker_.light().sky_share,
      .typical_lit = typical_lit_,
      .trust_geometry = sun.dot(sun_when_shade_showed_) < kSunMovedOnCosine,
      .afresh = known_for_s_ < kSettlingS,
      .now_s = calendar_s_,
      .patience_s = anchor_.IsOutdatedBy(scene.sun_elevation_deg) ? kOutdatedOddPatienceS : kOddPatienceS,
      .ambience = [&](cv::Point cell) { return known_for_s_ < kSettlingS ? std::nullopt : ambience(cell); }};
  albedos_.Review(difference.background, surfaces_, basis, share);
}

std::optional<Rgb> LightMeter::ReferenceIrradiance(const Background& background) const {
  if (!reference_patch_) return std::nullopt;
  const cv::Rect& region = reference_patch_->region;
  const Background::Patch seen = background.Look(region);
  const Lighting lighting = albedos_(grid_.CellOf((region.tl() + region.br()) / 2)).lighting;
  // A dark card looks like shade, so only geometry and a known albedo can say that it is.
  const bool in_shade =
      surfaces_(grid_.CellOf(region.tl())).sun_hidden ||
      (known_for_s_ >= kSettlingS && (lighting == Lighting::kShade || lighting == Lighting::kOdd));
  if (seen.clipped.any() || (in_shade && !overcast_)) return std::nullopt;
  return kPi * seen.mean.max(1e-5F) / Rgb(reference_patch_->albedo.data());
}

void LightMeter::GlimpseSky(const Difference& difference, const View& view) {
  constexpr int kCellsBetweenReadings = 6;
  constexpr float kFewestReadings = 6;
  SkyGlimpse sum{Rgb::Zero(), SkyParts::Zero()};
  float count = 0;
  for (cv::Point cell(0, 1); cell.y < grid_.cells().height; cell.y += kCellsBetweenReadings / 2) {
    for (cell.x = cell.y % kCellsBetweenReadings; cell.x < grid_.cells().width;
         cell.x += kCellsBetweenReadings) {
      if (surfaces_(cell).kind != SurfaceKind::kSky) continue;
      sum.radiance += difference.tone.Linear(difference.background.Levels(grid_.PatchOf(cell).tl()));
      sum.parts += dome_.Radiances(view.Ray(grid_.CentreOf(cell)).normalized());
      count += 1;
    }
  }
  const std::optional<SkyGlimpse> before = std::exchange(glimpse_, std::nullopt);
  if (count < kFewestReadings) return;
  glimpse_ = {sum.radiance.max(1e-5F) / count, sum.parts / count};
  if (before && !overcast_) {
    const Eigen::Matrix<float, 3, 4> shares = shape().Shares();
    tracker_.AllowForGlow((shares * glimpse_->parts).array().max(1e-3F) /
                          (shares * before->parts).array().max(1e-3F));
  }
}

void LightMeter::KeepScale(const Difference& difference, const LightScene& scene, float step_s) {
  const std::optional<GroundMean::Result> ground =
      ground_mean_.Measure(difference.tone, difference.background, albedos_, scene.view);
  if (!ground) return;
  ground_reflectance_ = ground->radiance / TrackedIrradiance();
  clipped_share_ = ground->clipped_share;

  // Daylight on level ground is neutral; the same light on a slope is not.
  const Rgb share = Light().sky_share;
  const float sun_up = scene.sun_in_ground ? std::max(scene.sun_in_ground->z(), kLeastSunUp) : 1;
  const Rgb level_over_ground =
      share +
      (1 - share) * (scene.sun_in_ground
                         ? std::max(kLeastSunUp, std::sin(ToFloat(Radians(scene.sun_elevation_deg)))) / sun_up
                         : 1);
  const Rgb unit = TrackedIrradiance() * walls_.correction();
  const Rgb assumed =
      kPi * ground->radiance[1] / ground_albedo_ * level_over_ground[1] / level_over_ground / unit;
  const std::optional<Rgb> referenced = ReferenceIrradiance(difference.background);
  const bool clear = has_light_ && share[1] < kClearShare;

  if (known_for_s_ < kSettlingS) {
    anchor_.Set(referenced ? Rgb(*referenced / unit) : assumed, clear ? scene.sun_elevation_deg : 0);
    return;
  }
  if (scene.night) return;
  // Only a recent shadow proves that the ground which the tracker follows is in the sun.
  if (clear && age_s_ && *age_s_ < kWaitForCasterS && scene.sun_in_ground &&
      scene.sun_elevation_deg > kLowestWitnessedSunDeg) {
    const SunAndSky light = GroundLight{TrackedIrradiance() * anchor_.factor(), share}.Split(sun_up);
    if (anchor_.IsOutdatedBy(scene.sun_elevation_deg)) walls_.Forget();
    walls_.Observe(difference.background, surfaces_, light, *scene.sun_in_ground, ground->radiance, step_s);
  }
  if (referenced) {
    anchor_.Measure(*referenced / (TrackedIrradiance() * walls_.correction()), step_s);
  } else if (clear && walls_.GroundIsAsLearned() && !reference_patch_) {
    anchor_.Renew(assumed, scene.sun_elevation_deg, step_s);
  }
}

void LightMeter::Measure(const Difference& difference, const LightScene& scene, const TimeStep& step) {
  if (scene.sun_in_ground && !scene.night) dome_.AimAt(*scene.sun_in_ground);
  const bool had_light = has_light_;
  // The edge of a cloud or of a still shadow darkens ground as a mover does, and only a caster tells them
  // apart.
  const bool can_wait =
      difference.background.has_depth() && scene.view && age_s_ && *age_s_ < kWaitForCasterS;
  const bool vouched = scene.evidence == ShadowEvidence::kPresent ||
                       (scene.evidence == ShadowEvidence::kNone && IsSteady() && !can_wait);
  if (!scene.night && vouched) Vote(difference, scene, step);
  JudgeWeather(scene, step);

  const bool settling = known_for_s_ < kSettlingS;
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
    if (scene.view && difference.background.has_depth()) GlimpseSky(difference, *scene.view);
    KeepScale(difference, scene, since_scale_s_);
    since_scale_s_ = 0;
  }
  if (has_light_ && !scene.night) known_for_s_ = std::min(kSettlingS, known_for_s_ + step.elapsed_s);
}

void LightMeter::Recall(const Difference& difference, const LightScene& scene, const GroundLight& light,
                        const SkyShape& shape) {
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
    if (pass == 0) KeepScale(difference, scene, 0);
    typical_lit_ = ground_reflectance_;
    if (pass == 1) known_for_s_ = kSettlingS;
  }
  tracker_.Follow(difference, cv::Mat1b(grid_.cells(), 255), Rgb::Ones(), 0);  // Learns how the sky looked.
  anchor_.Set(Rgb::Ones(), overcast_ ? 0 : scene.sun_elevation_deg);
}

}  // namespace gnomon
