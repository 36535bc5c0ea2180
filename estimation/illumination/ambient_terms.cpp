#include "estimation/illumination/ambient_terms.h"

#include <Eigen/Geometry>

namespace gnomon {
namespace {

constexpr int kDomeSamples = 512;
constexpr float kSunMovedCosine = 0.99996F;  ///< Half a degree.

constexpr int kCellsPerProbe = 4;
constexpr int kRaysPerProbe = 64;
constexpr int kProbesPerFrame = 6;
constexpr double kProbeLifeS = 3;
/// At first the still scene holds the movers of the first frame, and probes must not outlast them.
constexpr double kYoungSceneS = 1.2;

/// A ball that looks smaller than this, in radians, hides nothing that counts unless it is near the sun.
constexpr float kLeastBallAngle = 0.03F;
constexpr float kNearSunCosine = 0.85F;
/// Limbs shade each other, and the ground beneath them is in their shadow.
constexpr float kUnshadedShare = 0.6F;

}  // namespace

void SkyQuadrature::AimAt(const Eigen::Vector3f& sun_in_ground) {
  if (sun_.dot(sun_in_ground) > kSunMovedCosine) return;
  sun_ = sun_in_ground;
  basis_ = SkyBasis(sun_);
  for (std::vector<float>& axis : directions_) axis.clear();
  shares_.clear();
  SkyParts total = SkyParts::Constant(1e-20F);
  for (int i = 0; i < kDomeSamples; ++i) {
    const DomeSample sample = SampleAboutSun(sun_, i, kDomeSamples);
    if (sample.direction.z() <= 0) continue;
    for (size_t axis = 0; axis < 3; ++axis)
      directions_[axis].push_back(sample.direction[static_cast<int>(axis)]);
    total +=
        shares_.emplace_back(basis_.Radiances(sample.direction) * sample.direction.z() * sample.solid_angle);
  }
  for (SkyParts& share : shares_) share = share.cwiseQuotient(total);
  blocked_.resize(shares_.size());
}

SkyParts SkyQuadrature::HiddenBy(std::span<const Cone> cones) {
  MarkDirectionsInCones(directions_[0].data(), directions_[1].data(), directions_[2].data(), cones,
                        blocked_.data(), blocked_.size());
  SkyParts hidden = SkyParts::Zero();
  for (size_t i = 0; i < shares_.size(); ++i) hidden += blocked_[i] * shares_[i];
  return hidden;
}

StillAmbientTerms::StillAmbientTerms(const Grid& grid, const Surfaces& surfaces, const SkyQuadrature& dome)
    : grid_(grid), surfaces_(surfaces), dome_(dome), probes_(grid.CellCount()) {
  for (int i = 0; i < kRaysPerProbe; ++i) rays_.push_back(CosineWeightedDirection(i, kRaysPerProbe));
}

void StillAmbientTerms::Advance(float step_s) {
  now_s_ += step_s;
  probes_left_ = now_s_ < kYoungSceneS ? 3 * kProbesPerFrame : kProbesPerFrame;
}

std::optional<AmbientTerms> StillAmbientTerms::At(cv::Point cell, const GroundCamera& view,
                                                  const Background& background, const GroundLight& light,
                                                  const Rgb& ground_radiance) {
  Probe& probe = probes_[grid_.IndexOf({cell.x / kCellsPerProbe, cell.y / kCellsPerProbe})];
  if (probe.expiry_s > now_s_) return probe.ambience;
  if (probes_left_ == 0) {
    const bool usable = probe.expiry_s > kYoungSceneS && now_s_ < probe.expiry_s + 2 * kProbeLifeS;
    return usable ? std::optional(probe.ambience) : std::nullopt;
  }
  --probes_left_;

  // Each probe turns the rays another way, so that their errors average out.
  const Eigen::Matrix3f turn =
      Eigen::AngleAxisf(ToFloat(grid_.IndexOf(cell)), Eigen::Vector3f::UnitZ()).matrix();
  const Eigen::Vector3f point = view.PointAt(grid_.CentreOf(cell), surfaces_(cell).disparity_px);
  const Rgb ambient = (light.sky_share + kPi * ground_radiance / light.irradiance) / 2;
  const auto wall_irradiance = [&](const Eigen::Vector3f& normal) -> Rgb {
    return ambient + (1 - light.sky_share) * std::max(0.0F, normal.dot(dome_.sun())) /
                         std::max(dome_.sun().z(), kLeastSunUp);
  };
  SkyParts hidden = SkyParts::Zero();
  Rgb radiance = Rgb::Zero();
  for (const Eigen::Vector3f& ray : rays_) {
    const Eigen::Vector3f direction = turn * ray;
    const std::optional<cv::Point> hit = surfaces_.FirstHit(view, point, direction);
    if (!hit) continue;
    hidden += dome_.Radiances(direction);
    Rgb seen = background.Look(cv::Rect(grid_.CentreOf(*hit), cv::Size(1, 1))).mean;
    const Surface& surface = surfaces_(*hit);
    if (!surface.sun_hidden && surface.normal.dot(direction) > 0) {
      // The ray meets a side that the camera does not see. It has the same albedo, but not the same sun.
      seen *= wall_irradiance(-Eigen::Vector3f(direction.x(), direction.y(), 0).normalized()) /
              wall_irradiance(surface.normal);
    }
    radiance += seen;
  }
  constexpr float kSolidAngle = kPi / kRaysPerProbe;
  probe.ambience = {(1 - kSolidAngle * hidden.array()).max(0.05F), kSolidAngle * radiance / light.irradiance};
  // The corona is too small for so few rays.
  probe.ambience.sky_visibility[3] = probe.ambience.sky_visibility[1];
  probe.expiry_s = now_s_ + std::min(now_s_ / (now_s_ < kYoungSceneS ? 4 : 2), kProbeLifeS);
  return probe.ambience;
}

Rgb CasterAmbientTerms::IrradianceFacing(const Eigen::Vector3f& direction) const {
  // Means over the visible half of a matte ball. The sun's term is close to Lambert's phase function.
  const float upward = 0.5F + direction.z() / 3;
  const float phase = 0.5F + 0.5F * direction.dot(dome_.sun());
  const float sunward = (2.0F / 3) * phase * (0.25F + 0.75F * phase);
  return sky_share_ * upward + ground_albedo_ * (1 - upward) +
         (1 - sky_share_) * (sunward / std::max(dome_.sun().z(), kLeastSunUp));
}

void CasterAmbientTerms::Load(const Casters& casters, const GroundCamera& view, const GroundLight& light,
                              const Rgb& ground_radiance) {
  balls_ = casters.balls;
  sky_share_ = light.sky_share;
  ground_albedo_ = kPi * ground_radiance / light.irradiance;
  albedos_.clear();
  for (const Ball& ball : balls_) {
    const Rgb irradiance = light.irradiance * IrradianceFacing((view.eye() - ball.centre).normalized());
    albedos_.emplace_back((kPi * ball.radiance / irradiance).min(0.8F));
  }
}

CasterAmbientTerms::Effect CasterAmbientTerms::At(const Eigen::Vector3f& point, const AmbientTerms& still) {
  cones_.clear();
  float clearance_m = std::numeric_limits<float>::infinity();
  Rgb radiosity = Rgb::Zero();
  float coverage = 1e-9F;
  for (size_t i = 0; i < balls_.size(); ++i) {
    const Eigen::Vector3f offset = balls_[i].centre - point;
    const float distance_m = std::max(offset.norm(), 1.01F * balls_[i].radius_m);
    const float sine = balls_[i].radius_m / distance_m;
    const float sunward_m = std::max(0.0F, offset.dot(dome_.sun()));
    clearance_m = std::min(
        clearance_m, std::sqrt(std::max(0.0F, Square(distance_m) - Square(sunward_m))) - balls_[i].radius_m);
    if (sine < kLeastBallAngle && sunward_m < kNearSunCosine * distance_m) continue;
    const Eigen::Vector3f direction = offset / distance_m;
    cones_.push_back({direction.x(), direction.y(), direction.z(), std::sqrt(1 - Square(sine))});
    const float share = Square(sine) * std::max(direction.z(), 0.0F);
    radiosity += share * albedos_[i] * IrradianceFacing(-direction);
    coverage += share;
  }
  const SkyParts hidden = dome_.HiddenBy(cones_);
  return {{still.sky_visibility.array() * (1 - hidden.array()),
           still.bounce * (1 - hidden[0]) + kUnshadedShare * hidden[0] * radiosity / coverage},
          clearance_m};
}

}  // namespace gnomon
