#include "render/app/orbit.h"

#include <algorithm>

#include "estimation/daylight/light.h"

namespace gnomon::render {
namespace {

// In radii of the models' bounding ball.
constexpr float kRoomForShadows = 1.25F;
constexpr float kLowestTarget = 0.1F;
constexpr float kNearestOrbit = 0.2F;
constexpr float kFarthestOrbit = 1000;

}  // namespace

Orbit::Orbit(const CameraOptions& options, const Eigen::AlignedBox3f& bounds)
    : camera(options), target_(bounds.center()), radius_(bounds.diagonal().norm() / 2) {
  const float half_angle =
      std::atan(static_cast<float>(std::min(camera.size.width, camera.size.height)) / 2 / FocalPx());
  distance_ = std::max(kRoomForShadows * radius_ / std::sin(half_angle), radius_ + kNearPlaneM);
  target_.z() = std::max(target_.z(), kLowestTarget * radius_);
  Turn(0, 0);
}

void Orbit::Turn(double heading_deg, double pitch_deg) {
  // At this pitch the eye is a tenth as high as the target.
  const double highest = Degrees(std::asin(std::min(0.9F * target_.z() / distance_, 1.0F)));
  camera.heading_deg = WrapAzimuth(camera.heading_deg + heading_deg);
  camera.pitch_deg = std::clamp(camera.pitch_deg + pitch_deg, -90.0, highest);
}

void Orbit::Zoom(float factor) {
  distance_ = std::clamp(distance_ * factor, kNearestOrbit * radius_, kFarthestOrbit * radius_);
  Turn(0, 0);
}

View Orbit::view() const {
  return View::Centred(camera.size, FocalPx(),
                       target_ - distance_ * DirectionInWorld({camera.heading_deg, camera.pitch_deg}),
                       camera.heading_deg, camera.pitch_deg);
}

}  // namespace gnomon::render
