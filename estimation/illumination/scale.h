#pragma once

#include "estimation/illumination/ground_mean.h"
#include "estimation/illumination/light_scene.h"
#include "estimation/illumination/scale_prior.h"
#include "estimation/illumination/wall_measurement.h"

namespace gnomon {

/// What the light meter knows when it has the scale checked.
struct ScaleBasis {
  GroundLight light;  ///< Its irradiance is in the tracker's unit.
  bool settling;      ///< The first movers are still uncovering the scene.
  bool overcast;
  bool clear;             ///< The sun is clear enough to set the light's colour by.
  bool ground_is_in_sun;  ///< Only a recent shadow proves that of the ground which the tracker follows.
};

/// Turns the tracker's unit of irradiance into the camera's, by the ground's stated albedo or a grey card.
class LightScale {
 public:
  LightScale(const Rig& rig, const Grid& grid, const Surfaces& surfaces, const AlbedoMap& albedos);

  /// Sets the scale while settling, and renews it after that. `step_s` is on the calendar.
  void Check(const Difference& difference, const LightScene& scene, const ScaleBasis& basis, float step_s);

  /// For a saved light, which is in the camera's unit already. `sun_deg` is as for ScalePrior::Set.
  void Recall(float sun_deg) { anchor_.Set(Rgb::Ones(), sun_deg); }

  /// For the night, when no wall can testify.
  void Adjourn() { walls_.Adjourn(); }

  Rgb InCameraUnits(const Rgb& tracked_irradiance) const {
    return tracked_irradiance * walls_.correction() * anchor_.factor();
  }
  /// Whether what was learned under the last sun should give way quickly under one this high.
  bool IsOutdatedBy(float sun_deg) const { return anchor_.IsOutdatedBy(sun_deg); }
  /// The relative error that clipping and a changed ground add.
  float Uncertainty() const;

  /// The mean radiance of the near, open ground over the tracker's irradiance.
  const Rgb& ground_reflectance() const { return ground_reflectance_; }
  /// Of that ground's green pixels.
  float clipped_share() const { return clipped_share_; }

 private:
  std::optional<Rgb> ReferenceIrradiance(const Background& background, const ScaleBasis& basis) const;

  float ground_albedo_;
  std::optional<ReferencePatch> reference_patch_;
  Grid grid_;
  const Surfaces& surfaces_;
  const AlbedoMap& albedos_;
  GroundMean ground_mean_;
  WallMeasurement walls_;
  ScalePrior anchor_;
  Rgb ground_reflectance_;
  float clipped_share_ = 0;
};

}  // namespace gnomon
