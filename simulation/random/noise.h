#pragma once

#include <Eigen/Core>
#include <cmath>
#include <cstdint>

namespace gnomon::simulation {

/// A fixed random value, -1..1, for each unit square of the plane.
inline float CellNoise(float x, float y, std::uint32_t seed) {
  const auto whole = [](float value) {
    return static_cast<std::uint32_t>(static_cast<std::int64_t>(std::floor(value)));
  };
  std::uint32_t hash = whole(x) * 0x9E3779B1U + whole(y) * 0x85EBCA77U + seed * 0xC2B2AE3DU;
  hash = (hash ^ (hash >> 15)) * 0x2C1B3C6DU;
  hash = (hash ^ (hash >> 13)) * 0x297A2D39U;
  return static_cast<float>(hash >> 8) / (1 << 23) - 1;
}

/// The same, smoothly interpolated.
inline float ValueNoise(float x, float y, std::uint32_t seed) {
  const auto ease = [](float value) {
    const float part = value - std::floor(value);
    return part * part * (3 - 2 * part);
  };
  const auto row = [&](float at) {
    const float left = CellNoise(x, at, seed);
    return left + ease(x) * (CellNoise(x + 1, at, seed) - left);
  };
  const float upper = row(y);
  return upper + ease(y) * (row(y + 1) - upper);
}

}  // namespace gnomon::simulation
