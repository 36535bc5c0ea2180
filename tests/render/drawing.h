#pragma once

#include <gmock/gmock.h>

#include <opencv2/core.hpp>

#include "render/compositor.h"
#include "render/gl/headless_context.h"
#include "tests/render/shapes.h"

namespace gnomon::render {

/// A test with real OpenGL.
class Drawing : public testing::Test {
 protected:
  HeadlessContext context;
  Compositor compositor;
};

MATCHER_P2(RgbNear, expected, tolerance, "") { return ((arg - Rgb(expected)).abs() <= tolerance).all(); }
MATCHER_P2(GreyNear, expected, tolerance, "") {
  return ((arg - static_cast<float>(expected)).abs() <= tolerance).all();
}

/// Daylight whose sky is so weak that a sun shadow keeps under 1 %.
inline const SunAndSky kHardSun{.sun = Rgb::Constant(3), .sky = Rgb::Constant(0.001F)};
inline const SunAndSky kOvercast{.sun = Rgb::Zero(), .sky = Rgb::Constant(kPi * kGroundGrey / 255)};

}  // namespace gnomon::render
