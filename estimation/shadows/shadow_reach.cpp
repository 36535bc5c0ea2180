#include "estimation/shadows/shadow_reach.h"

namespace gnomon {

ShadowReach::ShadowReach(const Casters& casters, const Eigen::Vector3f& sun_in_ground) {
  const Eigen::Vector3f across = sun_in_ground.unitOrthogonal();
  sunward_from_ground_ << across.transpose(), sun_in_ground.cross(across).transpose(),
      sun_in_ground.transpose();
  for (const Caster& caster : casters.casters) {
    Eigen::AlignedBox3f& box = boxes_.emplace_back();
    for (const Ball& ball : casters.BallsOf(caster)) {
      const Eigen::Vector3f margin =
          Eigen::Vector3f::Constant(1.5F * ball.radius_m + caster.range_uncertainty_m);
      box.extend(sunward_from_ground_ * ball.centre - margin)
          .extend(sunward_from_ground_ * ball.centre + margin);
    }
    box.min().z() = -std::numeric_limits<float>::infinity();
  }
}

bool ShadowReach::Includes(const Eigen::Vector3f& point_in_ground) const {
  const Eigen::Vector3f point = sunward_from_ground_ * point_in_ground;
  return std::ranges::any_of(boxes_, [&](const Eigen::AlignedBox3f& box) { return box.contains(point); });
}

}  // namespace gnomon
