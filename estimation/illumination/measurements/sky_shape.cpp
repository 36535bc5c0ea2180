#include "estimation/illumination/measurements/sky_shape.h"

#include <Eigen/LU>

namespace gnomon {
namespace {

constexpr size_t kMostBallotsRead = 400;

/// Rows are channels, columns glows: a glow's share in that channel over its share in green.
Eigen::Matrix3f Tints(const Rgb& sky_share) {
  const Rgb share = sky_share.min(0.9F);
  const Rgb sun_over_sky = (1 - share) / share;
  Eigen::Matrix3f tints;
  for (int glow = 0; glow < 3; ++glow)
    tints.col(glow) =
        (sun_over_sky / sun_over_sky[1]).pow(kSkyShape.sun_colouring[static_cast<size_t>(glow)]).min(2.5F);
  return tints;
}

/// How a mix of the parts changes as each glow takes over from the uniform part.
Eigen::Vector3f PerGlow(const SkyParts& parts) { return parts.tail<3>().array() - parts[0]; }

float RobustWeight(float residual, float deviation) { return 1 / (Square(deviation) + Square(residual / 2)); }

}  // namespace

SkyShape ShapeOf(const Eigen::Array3f& glows, const Rgb& sky_share) {
  const Eigen::Matrix3f shares = Tints(sky_share) * glows.max(0).matrix().asDiagonal();
  const Rgb scale = (kSkyShape.most_together / shares.rowwise().sum().array().max(1e-3F)).min(1);
  return {.aureole = scale * shares.col(0).array(),
          .horizon = scale * shares.col(1).array(),
          .corona = scale * shares.col(2).array()};
}

Measurement MeasureSkyShape(const Eigen::Array3f& glows, std::span<const Ballot> ballots,
                            const LightHistory& now, const GroundLight& light,
                            const std::optional<SkyBrightness>& sky) {
  const Eigen::Matrix3f tints = Tints(light.sky_share);
  const Eigen::Matrix<float, 3, 4> shares = ShapeOf(glows, light.sky_share).Shares();
  const Rgb peak_log = light.sky_share.log();

  const size_t stride = ballots.size() / kMostBallotsRead + 1;
  std::vector<float> misses;
  for (size_t i = 0; i < ballots.size(); i += stride)
    misses.push_back(std::abs(ballots[i].Vote(shares, now)[1] - peak_log[1]));
  // The deviation of normal errors with that median.
  const float scatter_log = std::max(kSkyShape.least_scatter_log, Median(misses) / 0.6745F);

  // For each channel, weighted moments of a vote's slopes, its residual and 1.
  using Moments = Eigen::Matrix<float, 5, 5>;
  std::array<Moments, 3> moments{Moments::Zero(), Moments::Zero(), Moments::Zero()};
  float weights = 0;
  for (size_t i = 0; i < ballots.size(); i += stride) {
    const ShadowSample& sample = ballots[i].sample;
    const Rgb residual = ballots[i].Vote(shares, now) - peak_log;
    const Rgb weight = ballots[i].Weight(now);
    const Rgb sensitivity = sample.SkySensitivity(shares);
    for (int channel = 0; channel < 3; ++channel) {
      const SkyParts change =
          sample.after.sky_visibility - sample.shadow_over_lit[channel] * sample.before.sky_visibility;
      Eigen::Matrix<float, 5, 1> row;
      row << -PerGlow(change).cwiseProduct(tints.row(channel).transpose()) / sensitivity[channel],
          residual[channel], 1;
      moments[static_cast<size_t>(channel)] +=
          weight[channel] * RobustWeight(residual[channel], scatter_log) * row * row.transpose();
    }
    weights += weight.mean();
  }

  Eigen::Matrix3f normal =
      Eigen::Array3f(kSkyShape.deviation.data()).square().inverse().matrix().asDiagonal();
  Eigen::Vector3f gradient = normal * (glows - Eigen::Array3f(kSkyShape.usual.data())).matrix();
  const float independence = std::min(1.0F, kVoting.independent_votes / (weights + 1));
  for (const Moments& channel : moments) {
    // Only the votes' differences count, since the sky's share takes up their mean.
    const Moments centred =
        independence * (channel - channel.col(4) * channel.row(4) / (channel(4, 4) + 1e-6F));
    if (!centred.allFinite()) continue;
    normal += centred.topLeftCorner<3, 3>();
    gradient += centred.block<3, 1>(0, 3);
  }
  if (sky) {
    const float predicted = std::max(1e-3F, shares.row(1).dot(sky->parts));
    const float residual = std::log(predicted * light.irradiance[1] * light.sky_share[1] / sky->radiance);
    const Eigen::Vector3f slope = PerGlow(sky->parts) / predicted;
    const float weight = RobustWeight(residual, kSkyShape.sky_in_view_deviation_log);
    normal += weight * slope * slope.transpose();
    gradient += weight * residual * slope;
  }
  const Eigen::Matrix3f covariance = normal.inverse();
  return {RowsOf(Quantity::kGlows),
          (glows - (covariance * gradient).array()).max(0).min(Eigen::Array3f(kSkyShape.most.data())),
          covariance.diagonal().array().abs().sqrt(), kSkyShape.correlation_time};
}

}  // namespace gnomon
