#pragma once

#include "estimation/illumination/albedo_map.h"
#include "estimation/illumination/measurements/share_reading.h"

namespace gnomon {

/// Reads the sky's share from still shade on the ground, against the sunlit ground.
class ShadeMeasurement {
 public:
  /// `expected` has the ground's level, and the share with the shade's bias. Nothing unless most cells agree.
  std::optional<ShareReading> Read(const Difference& difference, const AlbedoMap& albedos,
                                   const Surfaces& surfaces, const cv::Mat1b& mover_distance,
                                   const GroundLight& expected);

 private:
  float agreeing_cells_ = 0;  ///< In the last frame.
};

}  // namespace gnomon
