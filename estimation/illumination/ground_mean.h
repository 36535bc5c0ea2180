#pragma once

#include "estimation/illumination/albedo_map.h"

namespace gnomon {

/// The mean radiance of the open ground within 20 m, on which the scale of the light rests, as in Madsen and
/// Lal's eq. 14.
class GroundMean {
 public:
  GroundMean(const Grid& grid, float vignetting) : grid_(grid), vignetting_(vignetting) {}

  struct Result {
    Rgb radiance;
    float clipped_share;  ///< Of the green pixels. The radiance allows for them.
  };

  /// Nothing if no such ground is in view. Without a view, all ground counts as near. `level` is the
  /// GroundMeasurement's.
  std::optional<Result> Measure(const ResponseTable& response, const Background& background,
                                const AlbedoMap& albedos, const Rgb& level,
                                const std::optional<GroundCamera>& view);

 private:
  Grid grid_;
  float vignetting_;
  std::array<std::vector<float>, 3> radiances_;
  int phase_ = 0;
};

}  // namespace gnomon
