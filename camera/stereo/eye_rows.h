#pragma once

#include "camera/stereo/grid.h"

// Work on one row of nodes, with the brightness of both eyes along it and its whole disparities.

namespace gnomon::stereo {

/// The factor that makes the right eye as bright as the left.
float GainBetweenEyes(const Grid& grid, const std::int16_t* left, const std::int16_t* right,
                      const std::int16_t* disparities);

/// A window that touches a near thing takes its disparity, which fattens it. This peels that rim off again,
/// as far as single pixels fit the background. A rim that the right eye cannot see becomes kUnmatched.
void TrimOutlines(const Grid& grid, const std::int16_t* left, const std::int16_t* right,
                  std::int16_t* disparities);

}  // namespace gnomon::stereo
