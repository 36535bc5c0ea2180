#include "render/passes/real_layer.h"

#include "render/passes/basis_sum.h"
#include "render/passes/spot.h"
#include "render/real/receivers.h"

namespace gnomon::render {

void RealLayer::UploadReceivers(const Shot& shot, const RealScene& scene, const cv::Rect& area) {
  area_ = area;
  receivers_.Reserve(shot.view.size);
  receivers_.Upload(ReceiverMap(shot, scene, area), area.tl());
}

void RealLayer::UploadNearness(const RealScene& scene) {
  things_.Reserve(scene.things.size());
  things_.Upload(ReceiverNearness(scene, area_), area_.tl());
}

void RealLayer::UploadOccluders(const Shot& shot, const RealScene& scene) {
  occluders_.Reserve(shot.view.size);
  if (!scene.sharp.empty()) occluders_.Upload(scene.occluders, scene.sharp.tl());
}

Receiving RealLayer::DrawDepth(gl::Device& device, const Shot& shot, const cv::Rect& area) {
  constexpr int kWidestPenumbraPx = 32;
  device.Begin({.colours = {},
                .depth = &depth_,
                .size = shot.view.size,
                .area = Grown(area, kWidestPenumbraPx) & shot.view.Whole()});
  gl::Device::ClearDepthAndStencil();
  gl::Device::Restrict(area);
  glEnable(GL_DEPTH_TEST);
  SetScene(device.UseOnPixels("real_depth.frag"), shot);
  device.Fill();
  return {.view = shot.view, .depth = &depth_, .normals = &receivers_, .is_virtual = false};
}

void RealLayer::DrawSky(gl::Device& device, const Shot& shot, std::span<Actor* const> actors,
                        std::span<const SkyShadowTiles> tiles) {
  ambient_.fill(actors.empty() ? shot.light.irradiance.sky : Rgb::Zero());
  for (const Actor* actor : actors) {
    for (std::size_t side = 0; side < ambient_.size(); ++side) {
      ambient_[side] += actor->weights.ambient[side] / static_cast<float>(actors.size());
    }
  }
  device.Begin({.colours = {&sky_kept_}, .size = shot.view.size, .area = area_});
  gl::Device::ClearColour(0, Eigen::Vector4f::Ones());
  glBlendFunc(GL_DST_COLOR, GL_ZERO);
  for (std::size_t i = 0; i < actors.size(); ++i) {
    const Actor* actor = actors[i];
    for (const auto& [shader, part] :
         {std::pair{"sky_on_ground.frag", &tiles[i].ground}, {"sky_on_things.frag", &tiles[i].things}}) {
      const std::vector<cv::Rect> rectangles = part->Rectangles();
      if (rectangles.empty()) continue;
      gl::Program& program = device.UseOnPixels(shader);
      SetScene(program, shot);
      SetGroundPlane(SetBalls(program, actor->Balls(), actor->weights.lost), actor->ground)
          .Set("model_from_world", actor->world_from_plane().inverse())
          .Set("model_height", std::max(actor->height(), 1e-3F))
          .Set("ground_sky", actor->ground_sky)
          .Set("ground_all", actor->ground_all)
          .Set("ambient", actor->weights.ambient);
      device.Fill(rectangles);
    }
    glEnable(GL_BLEND);  // The first needs none.
  }
}

void RealLayer::DrawSun(gl::Device& device, const Shot& shot, std::span<Actor* const> actors,
                        std::span<Actor* const> stand_ins, float blur_px) {
  cv::Rect shadows;
  for (const Actor* actor : actors) shadows |= actor->sun_shadow_area;
  sun_kept_ = past_stand_ins_ = nullptr;
  if (shadows.empty()) return;
  Receiving receiving = DrawDepth(device, shot, stand_ins.empty() ? shadows : area_);
  receiving.blur_px = blur_px;
  sun_kept_ = &sun_shadows_.Draw(device, receiving, shadows, actors, shot.light.sun_in_world);
  if (!stand_ins.empty())
    past_stand_ins_ = &stand_in_shadows_.Draw(device, receiving, area_, stand_ins, shot.light.sun_in_world);
}

void RealLayer::DrawSpot(gl::Device& device, const Shot& shot, const std::optional<SpotLight>& spot,
                         std::span<Actor* const> actors) {
  spot_ = spot;
  if (spot) DrawSpotShadows(device, DrawDepth(device, shot, area_), actors, *spot, spot_kept_);
}

void RealLayer::SetScene(gl::Program& program, const Shot& shot) const {
  program.Set(shot.view)
      .Set("real_things", things_)
      .Set("real_occluders", occluders_)
      .Set("real_receivers", receivers_)
      .Set("ground_normal", shot.ground_normal);
}

void RealLayer::SetShadows(gl::Program& program, const Shot& shot) const {
  SetScene(program, shot);
  program.Set("sky_kept", sky_kept_)
      .Set("shadow_density", shadow_density)
      .Set("ambient", ambient_)
      .Set("gain", gain)
      .Set("sun", shot.light.sun_in_world)
      .Set("sun_irradiance", shot.light.HasSun() ? shot.light.irradiance.sun : Rgb::Zero());
  if (sun_kept_ != nullptr) program.Set("sun_kept", *sun_kept_);
  if (past_stand_ins_ != nullptr) program.Set("past_stand_ins", *past_stand_ins_);
  if (spot_) SetSpot(program, *spot_).Set("spot_kept", spot_kept_);
}

std::string RealLayer::Defines() const {
  return std::string(sun_kept_ != nullptr ? " SUN" : "") + (spot_ ? " SPOT" : "") +
         (past_stand_ins_ != nullptr ? " STAND_INS" : "") + (shadow_density != 1 ? " DENSITY" : "");
}

}  // namespace gnomon::render
