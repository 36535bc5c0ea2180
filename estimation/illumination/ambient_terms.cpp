#include "estimation/illumination/ambient_terms.h"

#include <Eigen/Geometry>

namespace gnomon {
namespace {

constexpr int kDomeSamples = 512;
constexpr float kSunMovedCosine = 0.99996F;  ///< Half a degree.

constexpr int kMostProbesPerFrame = 120;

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
}

SkyParts SkyQuadrature::HiddenBy(std::span<const Cone> cones) const {
  std::array<float, kDomeSamples> blocked;
  MarkDirectionsInCones(directions_[0].data(), directions_[1].data(), directions_[2].data(), cones,
                        blocked.data(), shares_.size());
  SkyParts hidden = SkyParts::Zero();
  for (size_t i = 0; i < shares_.size(); ++i) hidden += blocked[i] * shares_[i];
  return hidden;
}

StillAmbientTerms::StillAmbientTerms(const Grid& grid) : grid_(grid), probes_(grid.CellCount()) {
  for (int i = 0; i < kAmbient.rays_per_probe; ++i)
    rays_.push_back(CosineWeightedDirection(i, kAmbient.rays_per_probe));
}

void StillAmbientTerms::Advance(Seconds age, Seconds interval) {
  age_ = age;
  const float per_second = kAmbient.probes_per_second * (IsYoung(age) ? 3.0F : 1.0F);
  probes_left_ = std::min(kMostProbesPerFrame, Nearest(per_second * ToFloat(interval.count())));
}

std::optional<AmbientTerms> StillAmbientTerms::At(cv::Point cell, const Surroundings& around) {
  Probe& probe =
      probes_[grid_.IndexOf({cell.x / kAmbient.cells_per_probe, cell.y / kAmbient.cells_per_probe})];
  if (probe.expiry > age_) return probe.ambient;
  if (probes_left_ == 0) {
    // At first the still scene holds the movers of the first frame, and probes must not outlast them.
    const bool usable = !IsYoung(probe.expiry) && age_ < probe.expiry + 2 * kAmbient.probe_life;
    return usable ? std::optional(probe.ambient) : std::nullopt;
  }
  --probes_left_;
  probe = {Trace(cell, around), age_ + std::min(age_ / (IsYoung(age_) ? 4 : 2), kAmbient.probe_life)};
  return probe.ambient;
}

AmbientTerms StillAmbientTerms::Trace(cv::Point cell, const Surroundings& around) const {
  const GroundCamera& view = around.view;
  const GroundLight& light = around.light;
  // Each probe turns the rays another way, so that their errors average out.
  const Eigen::Matrix3f turn =
      Eigen::AngleAxisf(ToFloat(grid_.IndexOf(cell)), Eigen::Vector3f::UnitZ()).matrix();
  const Eigen::Vector3f point = view.PointAt(grid_.CentreOf(cell), around.surfaces(cell).disparity_px);
  const Rgb ambient = (light.sky_share + kPi * around.ground_radiance / light.irradiance) / 2;
  const auto sun_on = [&](const Eigen::Vector3f& normal) {
    return std::max(0.0F, normal.dot(around.sky.sun())) / std::max(around.sky.sun().z(), kLeastSunUp);
  };
  const auto wall_irradiance = [&](float sun_over_ground) -> Rgb {
    return ambient + (1 - light.sky_share) * sun_over_ground;
  };
  Rgb per_share = Rgb::Zero();
  SkyParts hidden = SkyParts::Zero();
  Rgb radiance = Rgb::Zero();
  for (const Eigen::Vector3f& ray : rays_) {
    const Eigen::Vector3f direction = turn * ray;
    const std::optional<cv::Point> hit = around.surfaces.FirstHit(view, point, direction);
    if (!hit) continue;
    hidden += around.sky.Radiances(direction);
    Rgb seen = around.background.Look(cv::Rect(grid_.CentreOf(*hit), cv::Size(1, 1))).mean;
    const Surface& surface = around.surfaces(*hit);
    float sun = surface.sun_hidden ? 0 : sun_on(surface.normal);
    if (!surface.sun_hidden && surface.normal.dot(direction) > 0) {
      // The ray meets a side that the camera does not see. It has the same albedo, but not the same sun.
      seen /= wall_irradiance(sun);
      sun = sun_on(-Eigen::Vector3f(direction.x(), direction.y(), 0).normalized());
      seen *= wall_irradiance(sun);
    }
    radiance += seen;
    per_share += seen * (0.5F - sun) / wall_irradiance(sun);
  }
  constexpr float kSolidAngle = kPi / kAmbient.rays_per_probe;
  AmbientTerms terms{(1 - kSolidAngle * hidden.array()).max(0.05F), kSolidAngle * radiance / light.irradiance,
                     kSolidAngle * per_share / light.irradiance};
  // The corona is too small for so few rays.
  terms.sky_visibility[3] = terms.sky_visibility[1];
  return terms;
}

Rgb CasterAmbientTerms::IrradianceFacing(const Eigen::Vector3f& direction) const {
  // Means over the visible half of a matte ball. The sun's term is close to Lambert's phase function.
  const float upward = 0.5F + direction.z() / 3;
  const float phase = 0.5F + 0.5F * direction.dot(sky_.sun());
  const float sunward = (2.0F / 3) * phase * (0.25F + 0.75F * phase);
  return sky_share_ * upward + ground_albedo_ * (1 - upward) +
         (1 - sky_share_) * (sunward / std::max(sky_.sun().z(), kLeastSunUp));
}

CasterAmbientTerms::CasterAmbientTerms(const Casters& casters, const Surroundings& around)
    : sky_(around.sky),
      balls_(casters.balls),
      sky_share_(around.light.sky_share),
      ground_albedo_(kPi * around.ground_radiance / around.light.irradiance) {
  for (const Ball& ball : balls_) {
    const Rgb irradiance =
        around.light.irradiance * IrradianceFacing((around.view.eye() - ball.centre).normalized());
    albedos_.emplace_back((kPi * ball.radiance / irradiance).min(0.8F));
  }
}

CasterAmbientTerms::Effect CasterAmbientTerms::At(const Eigen::Vector3f& point, const AmbientTerms& still) {
  cones_.clear();
  float clearance_m = std::numeric_limits<float>::infinity();
  float nearest_sine = 0;
  Rgb radiosity = Rgb::Zero();
  float coverage = 1e-9F;
  for (size_t i = 0; i < balls_.size(); ++i) {
    const Eigen::Vector3f offset = balls_[i].centre - point;
    const float distance_m = std::max(offset.norm(), 1.01F * balls_[i].radius_m);
    const float sine = balls_[i].radius_m / distance_m;
    const float sunward_m = std::max(0.0F, offset.dot(sky_.sun()));
    const float miss_m =
        std::sqrt(std::max(0.0F, Square(distance_m) - Square(sunward_m))) - balls_[i].radius_m;
    if (miss_m < clearance_m) std::tie(clearance_m, nearest_sine) = std::pair(miss_m, sine);
    if (sine < kAmbient.least_ball_angle && sunward_m < kAmbient.near_sun_cosine * distance_m) continue;
    const Eigen::Vector3f direction = offset / distance_m;
    cones_.push_back({direction.x(), direction.y(), direction.z(), std::sqrt(1 - Square(sine))});
    const float share = Square(sine) * std::max(direction.z(), 0.0F);
    radiosity += share * albedos_[i] * IrradianceFacing(-direction);
    coverage += share;
  }
  // The point is in the umbra, so the caster surely hides the sky right around the sun, where the balls may
  // not.
  const Eigen::Vector3f& sun = sky_.sun();
  cones_.push_back({sun.x(), sun.y(), sun.z(), std::sqrt(1 - Square(kVoting.sure_cover * nearest_sine))});
  const SkyParts hidden = sky_.HiddenBy(cones_);
  return {{still.sky_visibility.array() * (1 - hidden.array()),
           still.bounce * (1 - hidden[0]) + kAmbient.unshaded_share * hidden[0] * radiosity / coverage},
          clearance_m};
}

}  // namespace gnomon
