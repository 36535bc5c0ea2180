#include "render/app/orbit.h"

#include <algorithm>

namespace gnomon::render {

Orbit::Orbit(const CameraOptions& options, const Eigen::AlignedBox3f& bounds)
    : camera(options), target_(bounds.center()), radius_(bounds.diagonal().norm() / 2) {
  constexpr float kRoomForShadows = 1.25F;
  const float half_angle =
      std::atan(static_cast<float>(std::min(camera.size.width, camera.size.height)) / 2 / FocalPx());
  distance_ = kRoomForShadows * radius_ / std::sin(half_angle);
  target_.z() = std::max(target_.z(), 0.1F * radius_);
  Turn(0, 0);
}

void Orbit::Turn(double heading_deg, double pitch_deg) {
  // At this pitch the eye is a tenth as high as the target.
  const double highest = Degrees(std::asin(std::min(0.9F * target_.z() / distance_, 1.0F)));
  camera.heading_deg = WrapAzimuth(camera.heading_deg + heading_deg);
  camera.pitch_deg = std::clamp(camera.pitch_deg + pitch_deg, -90.0, highest);
}

void Orbit::Zoom(float factor) {
  distance_ = std::clamp(distance_ * factor, 0.2F * radius_, 1000 * radius_);
  Turn(0, 0);
}

View Orbit::view() const {
  return View::Centred(camera.size, FocalPx(),
                       target_ - distance_ * DirectionInWorld({camera.heading_deg, camera.pitch_deg}),
                       camera.heading_deg, camera.pitch_deg);
}

Shot SetUpShot(Shot shot, const CameraOptions& camera, StagedScene& staged, std::optional<Orbit>& orbit) {
  if (shot.picture.empty()) {
    staged.PlaceInRow(Eigen::Vector2f::Zero(), DirectionInWorld({camera.heading_deg + 90, 0}).head<2>());
    if (!orbit) orbit.emplace(camera, staged.Bounds());
    shot.view = orbit->view();
    return shot;
  }
  constexpr float kRowShare = 0.75F;
  constexpr float kFallbackDistanceM = 8;
  const View& view = shot.view;
  const Eigen::Vector3f ahead =
      view.GroundAt(view.cx, kRowShare * static_cast<float>(view.size.height), shot.ground_normal)
          .value_or(view.eye + kFallbackDistanceM * view.Ray(view.cx, view.cy));
  staged.PlaceInRow(ahead.head<2>(), view.world_from_camera.col(0).head<2>().normalized());
  return shot;
}

}  // namespace gnomon::render
