#pragma once

#include <opencv2/core.hpp>

#include "estimation/illumination/ambient_terms.h"

namespace gnomon {

/// Darkening of one point of the ground by a mover, and the geometry that explains it.
struct ShadowSample {
  Rgb shadow_over_lit;  ///< Linear, exposure-matched; C in Madsen and Lal, eq. 10.
  Rgb weight;           ///< By noise and doubt; 0 in a channel that is clipped or black.
  AmbientTerms before;
  AmbientTerms after;
  Rgb lit_radiance;
  cv::Point pixel;

  /// The sky's share of the light that would darken the point so: Madsen and Lal's eq. 13, with bounce light
  /// and a sky of these SkyShape::Shares. It is not positive in a channel that no light can explain.
  Rgb SkyShare(const Eigen::Matrix<float, 3, 4>& shares) const {
    return (shadow_over_lit * (1 + before.bounce) - after.bounce) / SkySensitivity(shares);
  }

  /// The denominator of that.
  Rgb SkySensitivity(const Eigen::Matrix<float, 3, 4>& shares) const {
    return (shares * after.sky_visibility).array() +
           shadow_over_lit * (1 - (shares * before.sky_visibility).array());
  }
};

/// What the sampler reads besides the picture.
struct SamplingScene {
  const Labels& labels;
  std::span<const cv::Point> shadows;
  const Surfaces& surfaces;
  const std::optional<GroundCamera>& view;
  const Casters& casters;  ///< Empty unless the sun's direction is known.
  GroundLight light;
  Rgb ground_radiance;
};

/// Picks the pixels that vote.
class ShadowSampler {
 public:
  ShadowSampler(StillAmbientTerms& still, SkyQuadrature& dome) : still_(still), casters_(dome) {}

  /// Draws up to `count` samples from the umbra.
  const std::vector<ShadowSample>& Draw(const Difference& difference, const SamplingScene& scene, int count);

 private:
  void ListUmbra(const Difference& difference, const SamplingScene& scene);
  std::optional<ShadowSample> Measure(const Difference& difference, const SamplingScene& scene,
                                      cv::Point pixel);

  StillAmbientTerms& still_;
  CasterAmbientTerms casters_;
  cv::RNG random_;
  std::vector<cv::Point> umbra_;
  std::vector<ShadowSample> samples_;
};

}  // namespace gnomon
