#include "render/passes/basis_sum.h"

#include "render/passes/sun_shadows.h"

namespace gnomon::render {

gl::Program& SetGroundPlane(gl::Program& program, const GroundShadowingPlane& plane) {
  return program.Set("plane_centre", Eigen::Vector2f(plane.centre))
      .Set("plane_reach", Eigen::Vector2f(plane.reach))
      .Set("plane_knee", Eigen::Vector2f(plane.knee));
}

void SumBasisImages(gl::Device& device, const Daylight& light, Actor& actor) {
  const PreparedModel& model = actor.model();
  const std::string defines = "LIGHTS_" + std::to_string(model.dome.sky_lights());
  actor.lights.Upload(actor.weights.lights);
  glBindBufferBase(GL_UNIFORM_BUFFER, 0, actor.lights.id());

  if (actor.ground_all.size().empty())
    actor.ground_all.UploadMipmapped(cv::Mat4b(actor.gpu->ground_basis.size(), cv::Vec4b()));
  device.Begin({.colours = {&actor.ground_sky, &actor.ground_all}, .size = actor.gpu->ground_basis.size()});
  gl::Program& ground = device.UseOnPixels("sum_ground.frag", defines + (light.HasSun() ? " SUN" : ""));
  SetGroundPlane(ground, model.ground).Set("basis", actor.gpu->ground_basis);
  if (light.HasSun()) {
    SetSunMap(ground, actor)
        .Set("world_from_model", actor.world_from_model)
        .Set("real_sun", actor.real_sun)
        .Set("sun_on_ground", Rgb(light.irradiance.sun * light.sun_in_world.z()));
  }
  device.Fill();
  glGenerateTextureMipmap(actor.ground_all.id());
  if (actor.body_area.empty()) return;

  device.Begin({.colours = {&actor.atlas}, .size = model.atlas.size()});
  SetGroundPlane(device.UseOnPixels("sum_object.frag", defines), model.ground)
      .Set("basis", actor.gpu->object_basis)
      .Set("positions", actor.gpu->receiver_positions)
      .Set("normals", actor.gpu->receiver_normals)
      .Set("ground_all", actor.ground_all)
      .Set("irradiance_map", actor.irradiance_map)
      .Set("world_from_model", actor.world_from_model);
  device.Fill();
}

}  // namespace gnomon::render
