#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <limits>

#include "estimation/daylight/light.h"

namespace gnomon::demo {

using Vec2 = Eigen::Vector2f;
using Vec3 = Eigen::Vector3f;

/// Red, green, blue and nothing: one SIMD register.
using Packet = Eigen::Array4f;
inline Packet Padded(const Rgb& rgb) { return {rgb[0], rgb[1], rgb[2], 0}; }

/// Bilinear interpolation in a grid of `columns` nodes a row; `at` counts nodes and lies inside it.
inline Packet Interpolate(const Packet* grid, int columns, const Vec2& at) {
  const int column = static_cast<int>(at.x());
  const int row = static_cast<int>(at.y());
  const float right = at.x() - static_cast<float>(column);
  const Packet* near = grid + row * columns + column;
  const Packet* far = near + columns;
  const Packet along_near = near[0] + right * (near[1] - near[0]);
  const Packet along_far = far[0] + right * (far[1] - far[0]);
  return along_near + (at.y() - static_cast<float>(row)) * (along_far - along_near);
}

inline constexpr float kNever = std::numeric_limits<float>::infinity();

struct Ray {
  Vec3 origin;
  Vec3 direction;  ///< Of unit length.

  Vec3 At(float distance) const { return origin + distance * direction; }
};

/// A ray from a point to the centre of a round light.
struct Beam {
  Ray ray;
  float length;  ///< Infinite for the sun.
  float spread;  ///< Tangent of the light's angular radius.
};

/// Its sides face along the world's axes.
struct Box {
  Vec3 low;
  Vec3 high;

  Box GrownBy(float margin) const { return {low.array() - margin, high.array() + margin}; }
};

/// All points within `radius` of a line segment.
struct Capsule {
  Vec3 from;
  Vec3 to;
  float radius;
};

/// Where a ray's line comes closest to a capsule's axis.
struct Approach {
  float along;  ///< Distance along the ray.
  float miss;   ///< Distance from the axis.
};

[[gnu::always_inline]] inline Approach ClosestApproach(const Ray& ray, const Capsule& capsule) {
  const Vec3 start = capsule.from - ray.origin;
  const Vec3 axis = capsule.to - capsule.from;
  const float start_along = start.dot(ray.direction);
  const float axis_along = axis.dot(ray.direction);
  const Vec3 start_across = start - start_along * ray.direction;
  const Vec3 axis_across = axis - axis_along * ray.direction;
  const float share =
      std::clamp(-start_across.dot(axis_across) / (axis_across.squaredNorm() + 1e-12F), 0.0F, 1.0F);
  return {start_along + share * axis_along, (start_across + share * axis_across).norm()};
}

/// Componentwise, and finite for a direction that lies along a face.
inline Eigen::Array3f Reciprocal(const Vec3& direction) {
  return (direction.array().abs() < 1e-7F).select(1e-7F, direction.array()).inverse();
}

/// The distance at which a ray enters a box (negative from inside), or kNever.
inline float EntryDistance(const Vec3& origin, const Eigen::Array3f& reciprocal_direction, const Box& box) {
  const Eigen::Array3f to_low = (box.low - origin).array() * reciprocal_direction;
  const Eigen::Array3f to_high = (box.high - origin).array() * reciprocal_direction;
  const float entry = to_low.min(to_high).maxCoeff();
  const float exit = to_low.max(to_high).minCoeff();
  return entry <= exit && exit > 0 ? entry : kNever;
}

/// The distance at which a ray enters a capsule, or kNever.
float EntryDistance(const Ray& ray, const Capsule& capsule);

Vec3 NormalAt(const Capsule& capsule, const Vec3& point);

/// The share of a light's disc that a shape hides. `blur_m` is the least half-width of the shadow's edge,
/// which keeps it from being sharper than a pixel.
float ShareHidden(const Beam& beam, const Box& box, float blur_m);
float ShareHidden(const Beam& beam, const Capsule& capsule, float blur_m);

}  // namespace gnomon::demo
