#include "render/passes/real_layer.h"

#include "render/passes/sky_shadows.h"

namespace gnomon::render {

void RealLayer::Upload(const Shot& shot, const RealScene& scene, const cv::Rect& area) {
  area_ = area;
  things_.Reserve(shot.view.size);
  receivers_.Reserve(shot.view.size);
  things_.Upload(scene.things(area), area.tl());
  receivers_.Upload(ReceiverMap(shot, scene, area), area.tl());
}

Receiving RealLayer::DrawDepth(gl::Device& device, const Shot& shot, const cv::Rect& area) {
  device.Begin({.colours = {}, .depth = &depth_, .size = shot.view.size});
  gl::Device::ClearDepthAndStencil();
  gl::Device::Restrict(area);
  glEnable(GL_DEPTH_TEST);
  SetScene(device.UseOnPixels("real_depth.frag"), shot);
  device.Fill();
  return {.view = shot.view, .depth = &depth_, .normals = &receivers_, .is_virtual = false};
}

void RealLayer::DrawSky(gl::Device& device, const Shot& shot, std::span<Actor* const> actors) {
  ambient_.fill(Rgb::Zero());
  for (const Actor* actor : actors) {
    for (std::size_t side = 0; side < ambient_.size(); ++side) {
      ambient_[side] += actor->weights.ambient[side] / static_cast<float>(actors.size());
    }
  }
  DrawSkyShadows(
      device, shot.view, area_, actors, [&](gl::Program& program) { SetScene(program, shot); }, sky_kept_);
}

void RealLayer::DrawSun(gl::Device& device, const Shot& shot, std::span<Actor* const> actors) {
  cv::Rect shadows;
  for (const Actor* actor : actors) shadows |= actor->sun_shadow_area;
  sun_kept_ = nullptr;
  if (shadows.empty()) return;
  sun_kept_ =
      &sun_shadows_.Draw(device, DrawDepth(device, shot, shadows), shadows, actors, shot.light.sun_in_world);
}

void RealLayer::SetScene(gl::Program& program, const Shot& shot) const {
  program.Set(shot.view)
      .Set("real_things", things_)
      .Set("real_receivers", receivers_)
      .Set("ground_normal", shot.ground_normal);
}

void RealLayer::SetShadows(gl::Program& program, const Shot& shot) const {
  SetScene(program, shot);
  program.Set("sky_kept", sky_kept_)
      .Set("ambient", ambient_)
      .Set("sun", shot.light.sun_in_world)
      .Set("sun_irradiance", shot.light.HasSun() ? shot.light.irradiance.sun : Rgb::Zero());
  if (sun_kept_ != nullptr) program.Set("sun_kept", *sun_kept_);
}

std::string RealLayer::Defines() const { return sun_kept_ != nullptr ? " SUN" : ""; }

}  // namespace gnomon::render
