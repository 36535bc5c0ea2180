#include "simulation/demo/shapes.h"

namespace gnomon::demo {
namespace {

/// The share of a disc behind a straight edge that has passed its centre by `radii`.
float DiscShareBehindEdge(float radii) {
  if (radii <= -1) return 0;
  if (radii >= 1) return 1;
  // Within 0.002 of the circular segment's area, without its arcsine.
  const float squared = radii * radii;
  return 0.5F + radii * (0.6345F - squared * (0.0835F + 0.051F * squared));
}

float SphereEntry(const Ray& ray, const Vec3& centre, float radius) {
  const Vec3 offset = centre - ray.origin;
  const float along = offset.dot(ray.direction);
  const float depth_squared = radius * radius - (offset - along * ray.direction).squaredNorm();
  return depth_squared >= 0 && along > 0 ? along - std::sqrt(depth_squared) : kNever;
}

}  // namespace

float EntryDistance(const Ray& ray, const Capsule& capsule) {
  // First the endless cylinder; where that is entered beyond an end, the sphere there.
  const Vec3 axis = capsule.to - capsule.from;
  const Vec3 start = ray.origin - capsule.from;
  const float per_length_squared = 1 / axis.squaredNorm();
  const float start_share = start.dot(axis) * per_length_squared;
  const float share_per_metre = ray.direction.dot(axis) * per_length_squared;
  const Vec3 start_across = start - start_share * axis;
  const Vec3 direction_across = ray.direction - share_per_metre * axis;
  const float per_speed_squared = 1 / (direction_across.squaredNorm() + 1e-12F);
  const float closest = -start_across.dot(direction_across) * per_speed_squared;
  const float depth_squared =
      capsule.radius * capsule.radius - (start_across + closest * direction_across).squaredNorm();
  if (depth_squared < 0) return kNever;
  const float side = closest - std::sqrt(depth_squared * per_speed_squared);
  const float share = start_share + side * share_per_metre;
  if (share < 0 || share > 1) return SphereEntry(ray, share < 0 ? capsule.from : capsule.to, capsule.radius);
  return side > 0 ? side : kNever;
}

Vec3 NormalAt(const Capsule& capsule, const Vec3& point) {
  const Vec3 axis = capsule.to - capsule.from;
  const Vec3 offset = point - capsule.from;
  return (offset - std::clamp(offset.dot(axis) / axis.squaredNorm(), 0.0F, 1.0F) * axis).normalized();
}

float ShareHidden(const Beam& beam, const Box& box, float blur_m) {
  const Eigen::Array3f reciprocal = Reciprocal(beam.ray.direction);
  const Eigen::Array3f to_low = (box.low - beam.ray.origin).array() * reciprocal;
  const Eigen::Array3f to_high = (box.high - beam.ray.origin).array() * reciprocal;
  const Eigen::Array3f entry = to_low.min(to_high);
  const Eigen::Array3f exit = to_low.max(to_high);
  if (exit.minCoeff() <= 0 || entry.maxCoeff() >= beam.length) return 0;

  // Each edge of the silhouette joins a face by which rays enter to one by which they leave.
  const Eigen::Array3f squared = reciprocal.square().inverse();
  float least_overlap = 1;
  for (int in = 0; in < 3; ++in) {
    if (entry[in] <= 0) continue;
    for (const int out : {(in + 1) % 3, (in + 2) % 3}) {
      const float both = squared[in] + squared[out];
      const float overlap_m = (exit[out] - entry[in]) * std::sqrt(squared[in] * squared[out] / both);
      const float distance = (entry[in] * squared[in] + exit[out] * squared[out]) / both;
      least_overlap = std::min(least_overlap, overlap_m / std::max(distance * beam.spread, blur_m));
      if (least_overlap <= -1) return 0;
    }
  }
  return DiscShareBehindEdge(least_overlap);
}

float ShareHidden(const Beam& beam, const Capsule& capsule, float blur_m) {
  const Approach approach = ClosestApproach(beam.ray, capsule);
  if (approach.along <= 0 || approach.along >= beam.length) return 0;
  const float penumbra = std::max(approach.along * beam.spread, blur_m);
  if (approach.miss >= capsule.radius + penumbra) return 0;
  return DiscShareBehindEdge((capsule.radius - approach.miss) / penumbra) -
         DiscShareBehindEdge((-capsule.radius - approach.miss) / penumbra);
}

}  // namespace gnomon::demo
