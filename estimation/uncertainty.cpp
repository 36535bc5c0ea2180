#include "estimation/uncertainty.h"

#include "estimation/scene_state.h"

namespace gnomon {
namespace {

/// Nine in ten normal errors lie within this many deviations.
constexpr float kNineInTen = 1.645F;

Doubt EvidenceDoubt(const SceneState& scene) {
  return {scene.filter.Deviation(Quantity::kSkyShare), 0,
          "Few clear shadows have been seen in this light. The error falls as people cross sunlit ground."};
}

/// What the votes cannot show by their scatter, since all of them share it.
Doubt ModelDoubt(const SceneState& scene) {
  const float sun_share = 1 - scene.Light().sky_share[1];
  return {std::sqrt(sun_share) * std::hypot(scene.votes.bias_deviation_log(),
                                            scene.HasGeometry() ? 0 : kUncertainty.unseen_walls_log),
          0,
          scene.HasGeometry() ? "Large things hide much of the sky from their own shadows. Aim the camera at "
                                "ground that people cross."
                              : "A single camera cannot see how much sky is hidden from the ground. A stereo "
                                "camera can."};
}

Doubt CameraDoubt(const SceneState& scene) {
  const CameraState& camera = scene.camera;
  const GroundLight light = scene.Light();
  const float sun_share = 1 - light.sky_share[1];
  Doubt doubt{0, 0,
              "The camera's tone curve and glare are not known. State camera.response in the rig, or measure "
              "it with `gnomon calibrate`."};
  if (camera.curve) {
    const ResponseTable& table = scene.background.response();
    const float shaded_level = table.Levels(scene.ground.Radiance() * light.sky_share)[1];
    doubt.shadow_log = std::hypot(
        std::hypot(camera.curve->shadow_deviation(), kUncertainty.curve_family) *
            std::log(light.sky_share[1]),
        sun_share * table.exponent() * kUncertainty.black_levels / (shaded_level + table.offset() + 1));
    doubt.strength_log = std::hypot(camera.curve->sunlit_deviation_log(), kUncertainty.vignetting_log);
  }
  if (camera.glare)
    doubt.shadow_log =
        std::hypot(doubt.shadow_log, camera.glare->deviation() * sun_share / light.sky_share[1]);
  return doubt;
}

Doubt AlbedoDoubt(const SceneState& scene) {
  const float gain_log = scene.filter.Deviation(Quantity::kAlbedoGain, 1);
  if (scene.rig.reference_patch && gain_log < kUncertainty.carded_log) return {0, gain_log};
  if (scene.rig.ground_albedo)
    return {0, std::hypot(gain_log, kUncertainty.stated_albedo_log),
            "The ground's albedo changes with the weather. Put a grey card in view."};
  return {0, std::hypot(gain_log, scene.albedo_prior.deviation_log()),
          "The ground's albedo is not known, and the light's strength rests on it. State site.ground_albedo "
          "in the rig, or put a grey card in view."};
}

Doubt PoseDoubt(const SceneState& scene) {
  const bool is_disputed = !scene.overcast && scene.sun.SunInWorld() && scene.sun.IsDisputed();
  // Ground that slopes towards the sun gets more of it than level ground.
  const auto slope_log =
      ToFloat(Radians(scene.HasGeometry() ? kUncertainty.fitted_tilt_deg : kUncertainty.unseen_slope_deg) /
              std::tan(Radians(std::max(scene.SunElevationDeg(), kSun.lowest_shadow_sun_deg)))) *
      (1 - scene.Light().sky_share[1]);
  return {std::hypot(slope_log, is_disputed ? kUncertainty.disputed_sun_log : 0), slope_log,
          "The sun's direction over this ground is in doubt. Check the rig's pose, place and clock."};
}

}  // namespace

std::vector<Doubt> DoubtsOf(const SceneState& scene) {
  const float clipped_log = kUncertainty.all_clipped_log * scene.ground.clipped_share();
  std::vector<Doubt> doubts = {
      EvidenceDoubt(scene),
      ModelDoubt(scene),
      CameraDoubt(scene),
      AlbedoDoubt(scene),
      PoseDoubt(scene),
      {clipped_log / 2, clipped_log, "The sunlit ground is clipped. Shorten the exposure."}};
  if (scene.MayBeInShade()) {
    doubts.push_back({kUncertainty.unseen_sun_log, kUncertainty.unseen_sun_log,
                      "The sun may shine out of view. Aim the camera at ground that the sun reaches."});
  }
  return doubts;
}

void AddDoubts(const std::vector<Doubt>& doubts, Estimate& estimate) {
  const Uncertainty before = estimate.uncertainty.value_or(Uncertainty());
  Doubt total{std::log(before.shadow) / kNineInTen, std::log(before.strength) / kNineInTen};
  for (const Doubt& doubt : doubts) {
    total.shadow_log = std::hypot(total.shadow_log, doubt.shadow_log);
    total.strength_log = std::hypot(total.strength_log, doubt.strength_log);
  }
  estimate.uncertainty = {std::exp(kNineInTen * total.shadow_log), std::exp(kNineInTen * total.strength_log)};

  const auto weight_of = [](const Doubt& doubt) {
    return Square(doubt.shadow_log / kUncertainty.half_confidence_shadow_log) +
           Square(doubt.strength_log / kUncertainty.half_confidence_strength_log);
  };
  estimate.confidence = 1 / (1 + weight_of(total));
  const Doubt& largest = *std::ranges::max_element(doubts, {}, weight_of);
  if (*estimate.confidence < kUncertainty.warned_confidence && !largest.remedy.empty())
    estimate.warnings.push_back({Warning::Kind::kUncertain, std::string(largest.remedy)});
}

}  // namespace gnomon
