#include "estimation/illumination/sky_fit.h"

#include <Eigen/LU>

namespace gnomon {
namespace {

// Aureole, horizon and corona: a usual clear sky, how far skies stray from it, and their limits.
const Eigen::Vector3f kUsualGlows(0.15F, 0.22F, 0.145F);
const Eigen::Vector3f kGlowDeviations(0.045F, 0.1F, 0.06F);
const Eigen::Vector3f kMostGlows(0.45F, 0.4F, 0.4F);
/// A glow is scattered sunlight, and the nearer the sun, the more it has the sun's colour and not the sky's.
const Eigen::Array3f kSunColouring(0.4F, 0, 0.8F);
constexpr float kMostGlowsTogether = 0.95F;

constexpr float kVoteDeviationLog = 0.1F;
/// The votes' errors are far from independent: they count as this many at most.
constexpr float kIndependentVotes = 350;
constexpr size_t kMostBallotsRead = 400;
/// Clouds, hills and houses make the sky in view a poor sample of the dome.
constexpr float kGlimpseDeviationLog = 0.3F;
constexpr float kStepShare = 0.5F;

/// Rows are channels, columns glows: a glow's share in that channel over its share in green.
Eigen::Matrix3f Tints(const Rgb& sky_share) {
  const Rgb share = sky_share.min(0.9F);
  const Rgb sun_over_sky = (1 - share) / share;
  Eigen::Matrix3f tints;
  for (int glow = 0; glow < 3; ++glow)
    tints.col(glow) = (sun_over_sky / sun_over_sky[1]).pow(kSunColouring[glow]).min(2.5F);
  return tints;
}

SkyShape ShapeOf(const Eigen::Vector3f& glows, const Eigen::Matrix3f& tints) {
  const Rgb scale = (kMostGlowsTogether / (tints * glows).array().max(1e-3F)).min(1);
  const auto share = [&](int glow) { return Rgb(scale * tints.col(glow).array() * glows[glow]); };
  return {.aureole = share(0), .horizon = share(1), .corona = share(2)};
}

/// How a mix of the parts changes as each glow takes over from the uniform part.
Eigen::Vector3f PerGlow(const SkyParts& parts) { return parts.tail<3>().array() - parts[0]; }

float RobustWeight(float residual, float deviation) { return 1 / (Square(deviation) + Square(residual / 2)); }

}  // namespace

std::optional<SkyObservation> ObserveSky(const Difference& difference, const Surfaces& surfaces,
                                         const GroundCamera& view, const SkyQuadrature& dome) {
  constexpr int kCellsBetweenReadings = 6;
  constexpr float kFewestReadings = 6;
  const Grid& grid = difference.grid;
  SkyObservation sum{Rgb::Zero(), SkyParts::Zero()};
  float count = 0;
  for (cv::Point cell(0, 1); cell.y < grid.cells().height; cell.y += kCellsBetweenReadings / 2) {
    for (cell.x = cell.y % kCellsBetweenReadings; cell.x < grid.cells().width;
         cell.x += kCellsBetweenReadings) {
      if (surfaces(cell).kind != SurfaceKind::kSky) continue;
      sum.radiance += difference.tone.Linear(difference.background.Levels(grid.PatchOf(cell).tl()));
      sum.parts += dome.Radiances(view.Ray(grid.CentreOf(cell)).normalized());
      count += 1;
    }
  }
  if (count < kFewestReadings) return std::nullopt;
  return SkyObservation{sum.radiance.max(1e-5F) / count, sum.parts / count};
}

SkyFit::SkyFit() : glows_(kUsualGlows), shape_(ShapeOf(glows_, Eigen::Matrix3f::Ones())) {}

void SkyFit::Recall(const SkyShape& shape) {
  glows_ = Eigen::Vector3f(shape.aureole[1], shape.horizon[1], shape.corona[1]);
  shape_ = shape;
}

void SkyFit::Improve(std::span<const Ballot> ballots, const Rgb& correction, const GroundLight& light,
                     const std::optional<SkyObservation>& glimpse) {
  const Eigen::Matrix3f tints = Tints(light.sky_share);
  const Eigen::Matrix<float, 3, 4> shares = shape_.Shares();

  // For each channel, weighted moments of a vote's slopes, its residual and 1.
  using Moments = Eigen::Matrix<float, 5, 5>;
  std::array<Moments, 3> moments{Moments::Zero(), Moments::Zero(), Moments::Zero()};
  float weights = 0;
  for (size_t i = 0; i < ballots.size(); i += ballots.size() / kMostBallotsRead + 1) {
    const ShadowSample& sample = ballots[i].sample;
    const Rgb residual = (sample.SkyShare(shares) / (ballots[i].tracked_share * correction)).max(1e-3F).log();
    const Rgb sensitivity = sample.SkySensitivity(shares);
    for (int channel = 0; channel < 3; ++channel) {
      const SkyParts change =
          sample.after.sky_visibility - sample.shadow_over_lit[channel] * sample.before.sky_visibility;
      Eigen::Matrix<float, 5, 1> row;
      row << -PerGlow(change).cwiseProduct(tints.row(channel).transpose()) / sensitivity[channel],
          residual[channel], 1;
      moments[static_cast<size_t>(channel)] +=
          sample.weight[channel] * RobustWeight(residual[channel], kVoteDeviationLog) * row * row.transpose();
    }
    weights += sample.weight.mean();
  }

  Eigen::Matrix3f normal = kGlowDeviations.array().square().inverse().matrix().asDiagonal();
  Eigen::Vector3f gradient = normal * (glows_ - kUsualGlows);
  const float independence = std::min(1.0F, kIndependentVotes / (weights + 1));
  for (const Moments& channel : moments) {
    // Only the votes' differences count, since the correction takes up their mean.
    const Moments centred =
        independence * (channel - channel.col(4) * channel.row(4) / (channel(4, 4) + 1e-6F));
    normal += centred.topLeftCorner<3, 3>();
    gradient += centred.block<3, 1>(0, 3);
  }
  if (glimpse) {
    const float predicted = std::max(1e-3F, shares.row(1).dot(glimpse->parts));
    const float residual =
        std::log(predicted * light.irradiance[1] * light.sky_share[1] / glimpse->radiance[1]);
    const Eigen::Vector3f slope = PerGlow(glimpse->parts) / predicted;
    normal += RobustWeight(residual, kGlimpseDeviationLog) * slope * slope.transpose();
    gradient += RobustWeight(residual, kGlimpseDeviationLog) * residual * slope;
  }
  const Eigen::Vector3f step = normal.inverse() * gradient;
  if (step.allFinite()) glows_ = (glows_ - kStepShare * step).cwiseMax(0).cwiseMin(kMostGlows);
  shape_ = ShapeOf(glows_, tints);
}

}  // namespace gnomon
