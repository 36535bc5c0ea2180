#include "render/passes/real_layer.h"

#include "render/passes/basis_sum.h"
#include "render/passes/spot.h"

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

void RealLayer::DrawSky(gl::Device& device, const Shot& shot, const RealScene& scene,
                        std::span<Actor* const> actors, Tiles& changed) {
  ambient_.fill(actors.empty() ? shot.light.irradiance.sky : Rgb::Zero());
  for (const Actor* actor : actors) {
    for (std::size_t side = 0; side < ambient_.size(); ++side) {
      ambient_[side] += actor->weights.ambient[side] / static_cast<float>(actors.size());
    }
  }
  device.Begin({.colours = {&sky_kept_}, .size = shot.view.size, .area = area_});
  gl::Device::ClearColour(0, Eigen::Vector4f::Ones());
  glBlendFunc(GL_DST_COLOR, GL_ZERO);
  for (const Actor* actor : actors) {
    const SkyShadowTiles tiles = FindSkyShadow(shot, scene, *actor);
    for (const auto& [shader, part] :
         {std::pair{"sky_on_ground.frag", tiles.ground}, {"sky_on_things.frag", tiles.things}}) {
      const std::vector<cv::Rect> rectangles = part.Rectangles();
      if (rectangles.empty()) continue;
      gl::Program& program = device.UseOnPixels(shader);
      SetScene(program, shot);
      SetGroundPlane(program, actor->model().ground)
          .Set("model_from_world", actor->world_from_model.inverse())
          .Set("model_height", std::max(actor->model().bounds.max().z(), 1e-3F))
          .Set("ground_sky", actor->ground_sky)
          .Set("ground_all", actor->ground_all)
          .Set("balls", actor->Balls())
          .Set("ambient", actor->weights.ambient)
          .Set("lost", actor->weights.lost);
      device.Fill(rectangles);
      for (const cv::Rect& rectangle : rectangles) changed.Add(rectangle & area_);
    }
    glEnable(GL_BLEND);  // The first needs none.
  }
}

void RealLayer::DrawSun(gl::Device& device, const Shot& shot, std::span<Actor* const> actors) {
  cv::Rect shadows;
  for (const Actor* actor : actors) shadows |= actor->sun_shadow_area;
  sun_kept_ = nullptr;
  if (shadows.empty()) return;
  sun_kept_ =
      &sun_shadows_.Draw(device, DrawDepth(device, shot, shadows), shadows, actors, shot.light.sun_in_world);
}

void RealLayer::DrawSpot(gl::Device& device, const Shot& shot, const std::optional<SpotLight>& spot,
                         std::span<Actor* const> actors) {
  spot_ = spot;
  if (spot) DrawSpotShadows(device, DrawDepth(device, shot, area_), actors, *spot, spot_kept_);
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
  if (spot_) SetSpot(program, *spot_).Set("spot_kept", spot_kept_);
}

std::string RealLayer::Defines() const {
  return std::string(sun_kept_ != nullptr ? " SUN" : "") + (spot_ ? " SPOT" : "");
}

}  // namespace gnomon::render
