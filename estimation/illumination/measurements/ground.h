#pragma once

#include "estimation/illumination/ground_mean.h"
#include "estimation/illumination/illumination_filter.h"

namespace gnomon {

/// Reads the irradiance from sunlit ground. It does not drift, since the albedos stay as they were learned.
class GroundMeasurement {
 public:
  /// `stated_albedo` and `vignetting` are the rig's.
  GroundMeasurement(const Grid& grid, float stated_albedo, float vignetting);

  void StateAlbedo(float albedo) { stated_albedo_ = albedo; }

  /// Takes a change of exposure, in linear light.
  void Scale(const Rgb& gain);

  /// Follows the brightest large group of cells that agree. Those under a cloud's edge, in new shade or wet
  /// are darker than their albedo says. `mover_distance` is in cells.
  void Read(const Difference& difference, const AlbedoMap& albedos, const cv::Mat1b& mover_distance);

  /// Moves the mean of the near, sunlit ground by a share `blend` of the way to its present value.
  void ReadMean(const Difference& difference, const AlbedoMap& albedos,
                const std::optional<GroundCamera>& view, float blend);

  /// Takes what the rays from one of its cells have found.
  void AddProbe(const AmbientTerms& ambient);

  /// Walls hide sky from the ground, which counts the more, the thicker the cloud. This takes such a change
  /// of the sky's share.
  void FollowCloud(const Rgb& share_before, const Rgb& share);

  /// The logarithm of what the ground gets over what open ground gets, relative to a clear day.
  const Rgb& openness_log() const { return openness_log_; }

  Measurement Measure() const;

  /// The irradiance in a unit of its own. The albedo map's radiances are divided by it.
  const Rgb& level() const { return level_; }
  /// The irradiance if the ground has its stated albedo, but for a steady tint.
  Rgb StatedIrradiance() const { return level_ * (kPi * reflectance_[1] / stated_albedo_); }
  /// The mean radiance of the near, sunlit ground.
  Rgb Radiance() const { return reflectance_ * level_; }
  /// Of the cells that were read; lower while a cloud's edge crosses them.
  float agreeing_share() const { return agreeing_share_; }
  /// Of the near ground's green pixels.
  float clipped_share() const { return clipped_share_; }

 private:
  GroundMean mean_;
  float stated_albedo_;
  Rgb level_ = Rgb::Ones();
  Rgb reflectance_;  ///< Radiance() over `level_`.
  float agreeing_share_ = 0;
  Rgb sky_loss_ = Rgb::Zero();  ///< For each unit of the share.
  Rgb openness_log_ = Rgb::Zero();
  float probes_ = kTracking.prior_probes;
  bool has_mean_ = false;
  float clipped_share_ = 0;
};

}  // namespace gnomon
