#pragma once

#include "estimation/illumination/ambient_terms.h"
#include "estimation/illumination/measurements/share_reading.h"

namespace gnomon {

/// The sky that the camera sees.
struct SkyObservation {
  Rgb radiance;                  ///< Its mean.
  std::vector<cv::Point> cells;  ///< An even sample of it.
  bool is_clipped = false;       ///< In green, in a tenth of it or more.

  bool IsClearBlue() const { return radiance[2] > kTracking.blue_over_red_of_clear_sky * radiance[0]; }
};

/// Reads the sky's share from the sky in view, against the sunlit ground.
class SkyMeasurement {
 public:
  explicit SkyMeasurement(const Grid& grid) : looks_(grid.CellCount(), Rgb::Zero()) {}

  /// Nothing if too little of the picture is sky. Without depth, sky is what reaches down from the top of the
  /// picture, and is or has been blue and brighter than `least_radiance`.
  std::optional<SkyObservation> Observe(const Difference& difference, const Surfaces& surfaces,
                                        float least_radiance) const;

  /// `expected` has the ground's level, and the share with the sky's bias. A cell's first look is only
  /// learned.
  std::optional<ShareReading> Read(const Difference& difference, const SkyObservation& sky,
                                   const GroundLight& expected);

  /// For the night, when lamps light the ground and the sky says nothing of it.
  void Forget() { std::ranges::fill(looks_, Rgb::Zero()); }

 private:
  std::vector<Rgb> looks_;  ///< Each cell's radiance over the sky's irradiance; zero until seen.
};

}  // namespace gnomon
