#include "render/passes/depth_of_field.h"

#include "render/stage.h"

namespace gnomon::render {
namespace {

/// No blur's radius is more than this share of the picture's width.
constexpr float kWidestBlurShare = 0.05F;

float FocusOn(const View& view, std::span<Actor* const> actors) {
  for (const Actor* actor : actors) {
    if (!actor->body_area.empty()) return view.Homogeneous(actor->centre() - view.eye).z();
  }
  return std::numeric_limits<float>::max();
}

}  // namespace

Defocus::Defocus(const Lens& lens, const View& view, std::span<Actor* const> actors)
    : limit_px_(kWidestBlurShare * static_cast<float>(view.size.width)) {
  // On the sensor, a point at depth z is a disc of diameter (f / N) f |z - s| / (z (s - f)).
  const float focal_m = view.fx / static_cast<float>(view.size.width) * lens.sensor_width_mm / 1000;
  focus_nearness_ = 1 / std::max(lens.focus_m.value_or(FocusOn(view, actors)), 2 * focal_m);
  radius_per_nearness_ = focal_m / lens.f_number / 2 * view.fx / (1 - focal_m * focus_nearness_);
  for (const Actor* actor : actors) {
    if (actor->body_area.empty()) continue;
    for (const Eigen::Vector3f& corner : Corners(actor->bounds, actor->world_from_model)) {
      const float nearness = 1 / std::max(view.Homogeneous(corner - view.eye).z(), kNearPlaneM);
      const float radius = std::min(radius_per_nearness_ * std::abs(nearness - focus_nearness_), limit_px_);
      widest_px_ = std::max(widest_px_, static_cast<int>(std::lround(radius)));
    }
  }
}

gl::Program& Defocus::Set(gl::Program& program) const {
  return program.Set("focus_nearness", focus_nearness_)
      .Set("radius_per_nearness", radius_per_nearness_)
      .Set("radius_limit", limit_px_)
      .Set("widest", widest_px_);
}

void Defocus::BlurModels(gl::Device& device, const Shot& shot, const RealLayer& real, const cv::Rect& area,
                         const gl::Texture& layer, const gl::Texture& nearness, gl::Texture& blurred) const {
  device.Begin({.colours = {&blurred}, .size = shot.view.size});
  gl::Device::ClearColour(0, Eigen::Vector4f::Zero());
  gl::Device::Restrict(area);
  real.SetScene(
      Set(device.UseOnPixels("blur_models.frag")).Set("layer", layer).Set("layer_nearness", nearness), shot);
  device.Fill();
}

void Defocus::BlurBackdrop(gl::Device& device, cv::Size size, const gl::Texture& backdrop,
                           gl::Texture& blurred) const {
  device.Begin({.colours = {&blurred}, .size = size});
  Set(device.UseOnPixels("blur_backdrop.frag"))
      .Set("backdrop", backdrop)
      .Set("last_pixel", cv::Point(size) - cv::Point(1, 1));
  device.Fill();
}

}  // namespace gnomon::render
