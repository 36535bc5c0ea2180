#pragma once

#include <Eigen/Geometry>

#include "estimation/shadows/casters.h"

namespace gnomon {

/// Where the casters' shadows can fall, generously, on any surface.
class ShadowReach {
 public:
  ShadowReach(const Casters& casters, const Eigen::Vector3f& sun_in_ground);
  bool Includes(const Eigen::Vector3f& point_in_ground) const;

 private:
  Eigen::Matrix3f sunward_from_ground_ = Eigen::Matrix3f::Identity();  ///< Its z points at the sun.
  std::vector<Eigen::AlignedBox3f> boxes_;
};

}  // namespace gnomon
