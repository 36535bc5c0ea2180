#pragma once

#include "estimation/illumination/albedo_map.h"
#include "estimation/illumination/sampler.h"

namespace gnomon {

/// Follows the light from frame to frame with no mover: sunlit ground of known albedo gives the irradiance,
/// and shaded ground, or else the sky in view, the sky's share of it. Neither drifts, since albedos stay as
/// they were learned.
///
/// Its irradiance is in a unit of its own, which the anchor fixes, and its share is off by a steady factor,
/// which the votes find.
class LightTracker {
 public:
  LightTracker(const Grid& grid, const AlbedoMap& albedos, const Surfaces& surfaces)
      : grid_(grid), albedos_(albedos), surfaces_(surfaces) {}

  /// `gain` is the frame's change of exposure, in linear light. `mover_distance` is in cells.
  void Follow(const Difference& difference, const cv::Mat1b& mover_distance, const Rgb& gain, float step_s);

  /// Ground that a shadow has just crossed is in the sun. If it is brighter than its albedo allows, the
  /// tracker has been taking shade for sunlit ground.
  void LockOnto(std::span<const ShadowSample> samples);

  /// The sky in view has brightened by this factor only because the sun's glow has moved.
  void AllowForGlow(const Rgb& factor) { sky_bias_ *= factor; }

  /// For the night, when lamps light the ground and the sky says nothing of it.
  void ForgetSky();

  void Start(const GroundLight& light) { light_ = light; }
  const GroundLight& light() const { return light_; }

  /// Whether the light is changing so fast that the still scene's picture lags behind it.
  bool IsChanging() const { return std::abs(trend_) > 0.015F && SeesShade(); }

  /// Whether there is shade, or sky in view, to follow the sky by.
  bool SeesShade() const { return sees_shade_; }

 private:
  /// What one cell says, over what was expected.
  struct Reading {
    Rgb ratio;
    float weight;
  };

  void ReadLit(const Difference& difference, const cv::Mat1b& mover_distance);
  void ReadShade(const Difference& difference, const cv::Mat1b& mover_distance, bool cause_in_view);
  void ReadSky(const Difference& difference);

  struct Consensus {
    Rgb ratio;
    float noise;  ///< Relative.
    float count;
    float weight;
  };
  std::optional<Consensus> AgreeOnShade();
  std::optional<Consensus> ChooseSkyWitness(const Difference& difference, const cv::Mat1b& mover_distance,
                                            float step_s);
  /// Of the readings within a factor of 1, if there are enough.
  std::optional<float> MedianWithin(float factor, size_t fewest);
  std::optional<Consensus> Agree(std::optional<float> middle, float tolerance) const;

  Grid grid_;
  const AlbedoMap& albedos_;
  const Surfaces& surfaces_;
  GroundLight light_;
  float agreeing_shade_cells_ = 0;
  bool sees_shade_ = false;
  float shade_trust_ = 0;       ///< Its weight against the sky in view, 0..1.
  Rgb sky_bias_ = Rgb::Ones();  ///< How the sky in view has drifted from what the shade says.
  float trend_ = 0;
  std::vector<Rgb> sky_looks_;  ///< Radiance of cells of sky over the sky's irradiance; zero until seen.
  std::vector<cv::Point> cells_;
  std::vector<cv::Point> other_cells_;
  std::vector<Reading> readings_;
  std::vector<float> values_;
};

}  // namespace gnomon
