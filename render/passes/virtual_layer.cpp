#include "render/passes/virtual_layer.h"

namespace gnomon::render {

void VirtualLayer::DrawActor(gl::Device& device, const Shot& shot, const Actor& actor) const {
  const PreparedModel& model = actor.model();
  std::string defines = shot.light.HasSun() ? " SUN" : "";
  if (!model.atlas.planes.empty()) defines += " PLANES";
  if (model.atlas.sides == 2) defines += " TWO_SIDED";
  (model.atlas.sides == 2 ? glDisable : glEnable)(GL_CULL_FACE);
  for (const Batch& batch : model.mesh.batches) {
    const bool blended = actor.gpu->MaterialOf(batch).alpha == Material::Alpha::kBlended;
    gl::Program& program = device.Use(
        "model.vert", "model.frag", defines + actor.gpu->DefinesOf(batch) + (blended ? " SCREEN_DOOR" : ""));
    program.Set(view_)
        .Set("world_from_model", actor.world_from_model)
        .Set("ground_normal", shot.ground_normal)
        .Set("atlas", actor.atlas)
        .Set("back_rows", model.atlas.rows_a_side)
        .Set("surroundings", actor.surroundings);
    if (shot.light.HasSun()) {
      SetSunMap(program, actor)
          .Set("real_sun", actor.real_sun)
          .Set("sun", shot.light.sun_in_world)
          .Set("sun_irradiance", shot.light.irradiance.sun);
    }
    actor.gpu->Draw(batch, program);
  }
}

void VirtualLayer::DrawSurfaces(gl::Device& device, const Shot& shot, const cv::Rect& area, int samples,
                                std::span<Actor* const> actors) {
  area_ = area;
  samples_ = samples;
  view_ = shot.view.Cropped(area, samples);
  if (area.empty()) return;
  device.Begin({.colours = {&ambient_, &sunlight_, &normals_}, .depth = &depth_, .size = view_.size});
  gl::Device::ClearDepthAndStencil();
  glEnable(GL_DEPTH_TEST);
  glEnable(GL_CLIP_DISTANCE0);
  for (const Actor* actor : actors) {
    if (!actor->body_area.empty()) DrawActor(device, shot, *actor);
  }
}

void VirtualLayer::DrawSun(gl::Device& device, const Shot& shot, std::span<Actor* const> actors) {
  sun_kept_ = nullptr;
  if (area_.empty() || !shot.light.HasSun()) return;
  const Receiving receiving{.view = view_, .depth = &depth_, .normals = &normals_, .is_virtual = true};
  sun_kept_ = &sun_shadows_.Draw(device, receiving, view_.Whole(), actors, shot.light.sun_in_world);
}

const gl::Texture& VirtualLayer::Resolve(gl::Device& device, const Shot& shot, const RealLayer& real) {
  device.Begin({.colours = {&layer_}, .size = shot.view.size});
  gl::Device::ClearColour(0, Eigen::Vector4f::Zero());
  if (area_.empty()) return layer_;
  gl::Device::Restrict(area_);
  gl::Program& program = device.UseOnPixels("resolve.frag", sun_kept_ != nullptr ? "SUN" : "");
  real.SetScene(program, shot);
  program.Set("origin", area_.tl())
      .Set("samples", samples_)
      .Set("depth", depth_)
      .Set("ambient_light", ambient_)
      .Set("sunlight", sunlight_);
  if (sun_kept_ != nullptr) program.Set("sun_kept", *sun_kept_);
  device.Fill();
  return layer_;
}

}  // namespace gnomon::render
