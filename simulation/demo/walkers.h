#pragma once

#include <array>

#include "simulation/demo/street.h"

namespace gnomon::demo {

inline constexpr size_t kBodyParts = 10;
using Body = std::array<Capsule, kBodyParts>;

/// A person of 1.75 m at the origin, facing +x. `stride` is the share of a double step, 0..1.
Body BodyInStride(float stride);

struct PartHit {
  size_t part = 0;
  float distance = kNever;
};

PartHit FirstPartHit(const Body& body, const Ray& ray);

struct Walker {
  Vec3 feet;
  Vec2 facing;
  float scale;   ///< Relative to BodyInStride.
  float stride;  ///< 0..1.
  Body body;     ///< In the world.
  Capsule bounds;
  std::array<Rgb, kBodyParts> albedos;

  Vec3 DirectionToWorld(const Vec3& own) const {
    return {own.x() * facing.x() - own.y() * facing.y(), own.x() * facing.y() + own.y() * facing.x(),
            own.z()};
  }
  Vec3 DirectionFromWorld(const Vec3& world) const {
    return {world.head<2>().dot(facing), world.y() * facing.x() - world.x() * facing.y(), world.z()};
  }
};

/// Each walker paces its own round for ever. The first six keep clear of the furniture; more make a crowd in
/// front of the camera.
Walker WalkerAt(int index, double clock_s, const Street& street);

}  // namespace gnomon::demo
