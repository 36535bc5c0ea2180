#pragma once

#include <opencv2/core.hpp>

#include "estimation/illumination/albedo_map.h"
#include "estimation/shadows/labelling.h"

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
  const Labelling& labelling;
  const AlbedoMap& albedos;
  Seconds age;
  Rgb ground_level;  ///< Of the GroundMeasurement.
  /// With depth, what hides the sky and gives bounce light. Without, the labelling's `ambient_log` stands in.
  const Casters& casters;
  const Surroundings* around;
};

/// Draws up to `count` samples from the umbra.
std::vector<ShadowSample> DrawSamples(const Difference& difference, const SamplingScene& scene, size_t count,
                                      StillAmbientTerms& still, cv::RNG& random);

}  // namespace gnomon
