#pragma once

#include <cstdint>

#include "simulation/demo/shapes.h"

namespace gnomon::demo {

/// Every surface is matte.
struct Material {
  enum class Pattern { kPaving, kHouse, kShop, kPlanks, kStone, kHedge };

  Pattern pattern;
  Rgb colour;
};

/// The mean albedo of a patch of `size` metres about `at`. On walls, y is the height above the ground.
Rgb Albedo(const Material& material, const Vec2& at, const Vec2& size);

/// Mottling at many scales, about 0 with a deviation of about 0.5. Detail finer than `blur_m` is left out.
float Grain(const Vec2& at, float blur_m);

/// The order in which the ground gets wet, 0..1, in patches of about a metre.
float WettingOrder(const Vec2& at);

/// A fixed random number in -1..1 for each pair of integers.
float Hash(int a, int b);

}  // namespace gnomon::demo
