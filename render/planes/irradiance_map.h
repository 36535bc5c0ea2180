#pragma once

#include "render/sphere_map.h"

namespace gnomon::render {

/// The irradiance that `surroundings` give an unshadowed surface, by its normal: Kakuta's E, which the basis
/// images then dim. The dome's own sum would err by up to 9 % where a light's face holds several colours or a
/// bright horizon.
///
/// The normals are those at the corners of the surroundings' pixels, so the result has one more row and
/// column and includes both poles.
cv::Mat3f IrradianceMap(const SphereMap& surroundings);

}  // namespace gnomon::render
