#include "render/view.h"

#include <algorithm>
#include <cmath>

namespace gnomon::render {

View View::Centred(cv::Size size, float focal_px, const Eigen::Vector3f& eye, double heading_deg,
                   double pitch_deg) {
  return {.size = size,
          .fx = focal_px,
          .fy = focal_px,
          .cx = static_cast<float>(size.width - 1) / 2,
          .cy = static_cast<float>(size.height - 1) / 2,
          .world_from_camera = WorldFromCamera({.heading_deg = heading_deg, .pitch_deg = pitch_deg}),
          .eye = eye};
}

std::optional<Eigen::Vector3f> View::GroundAt(float u, float v, const Eigen::Vector3f& ground_normal) const {
  const Eigen::Vector3f ray = Ray(u, v);
  const float nearness = -ground_normal.dot(ray) / ground_normal.dot(eye);
  if (!(nearness > 0)) return std::nullopt;
  return eye + ray / nearness;
}

cv::Rect View::Bounds(std::span<const Eigen::Vector3f> points) const {
  Eigen::AlignedBox2f box;
  for (const Eigen::Vector3f& point : points) {
    const Eigen::Vector3f front = Homogeneous(point - eye);
    if (front.z() < kNearPlaneM) continue;
    box.extend(front.hnormalized());
    for (const Eigen::Vector3f& other : points) {
      const Eigen::Vector3f back = Homogeneous(other - eye);
      if (back.z() >= kNearPlaneM) continue;
      const Eigen::Vector3f cut = front + (back - front) * (front.z() - kNearPlaneM) / (front.z() - back.z());
      box.extend(cut.head<2>() / kNearPlaneM);
    }
  }
  box.clamp({Eigen::Vector2f(-1, -1), Eigen::Vector2f(size.width, size.height)});
  if (!(box.min().array() <= box.max().array()).all()) return {};
  const Eigen::Array2i low = box.min().array().floor().cast<int>();
  const Eigen::Array2i high = box.max().array().ceil().cast<int>() + 1;
  return cv::Rect(cv::Point(low.x(), low.y()), cv::Point(high.x(), high.y())) & Whole();
}

View View::Cropped(const cv::Rect& area, int samples) const {
  const auto scale = static_cast<float>(samples);
  View part = *this;
  part.size = area.size() * samples;
  part.fx = fx * scale;
  part.fy = fy * scale;
  part.cx = (cx - static_cast<float>(area.x) + 0.5F) * scale - 0.5F;
  part.cy = (cy - static_cast<float>(area.y) + 0.5F) * scale - 0.5F;
  return part;
}

cv::Rect Grown(const cv::Rect& area, int margin) {
  if (area.empty()) return {};
  return {area.x - margin, area.y - margin, area.width + 2 * margin, area.height + 2 * margin};
}

}  // namespace gnomon::render
