#pragma once

#include <memory>
#include <optional>

#include "simulation/random/mesh.h"

struct RTCSceneTy;

namespace gnomon::simulation {

/// Where a ray meets a surface.
struct SurfaceHit {
  float distance_m;
  Eigen::Vector3f normal;  ///< Of unit length, on the ray's side.
  Rgb albedo;
  const Finish* finish;
};

/// Casts rays at a mesh, by Embree. Distances are in lengths of the direction.
class Tracer {
 public:
  explicit Tracer(Mesh mesh);

  std::optional<SurfaceHit> FirstHit(const Eigen::Vector3f& from, const Eigen::Vector3f& direction,
                                     float farthest_m) const;
  bool Blocks(const Eigen::Vector3f& from, const Eigen::Vector3f& direction) const;

 private:
  Mesh mesh_;
  std::shared_ptr<RTCSceneTy> scene_;  ///< Null for an empty mesh.
};

}  // namespace gnomon::simulation
