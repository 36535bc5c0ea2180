#include "render/passes/sky_shadows.h"

#include "render/passes/sun_shadows.h"

namespace gnomon::render {
namespace {

gl::Program& SetGroundPlane(gl::Program& program, const GroundPlane& plane) {
  return program.Set("plane_centre", Eigen::Vector2f(plane.centre))
      .Set("plane_reach", Eigen::Vector2f(plane.reach))
      .Set("plane_knee", Eigen::Vector2f(plane.knee));
}

}  // namespace

void SumBasisImages(gl::Device& device, const Daylight& light, Actor& actor) {
  const PreparedModel& model = actor.model();
  const std::string defines = "LIGHTS_" + std::to_string(model.dome.sky_lights());
  actor.lights.Upload(actor.weights.lights);
  glBindBufferBase(GL_UNIFORM_BUFFER, 0, actor.lights.id());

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
  if (actor.body_area.empty()) return;

  device.Begin({.colours = {&actor.atlas}, .size = model.atlas.size()});
  SetGroundPlane(device.UseOnPixels("sum_object.frag", defines), model.ground)
      .Set("basis", actor.gpu->object_basis)
      .Set("positions", actor.gpu->receiver_positions)
      .Set("normals", actor.gpu->receiver_normals)
      .Set("ground_all", actor.ground_all);
  device.Fill();
}

void DrawSkyShadows(gl::Device& device, const View& view, const cv::Rect& area,
                    std::span<Actor* const> actors, const std::function<void(gl::Program&)>& real,
                    gl::Texture& kept) {
  device.Begin({.colours = {&kept}, .size = view.size, .area = area});
  gl::Device::ClearColour(0, Eigen::Vector4f::Ones());
  glBlendFunc(GL_DST_COLOR, GL_ZERO);
  gl::Program& program = device.UseOnPixels("sky_shadow.frag");
  real(program);
  for (const Actor* actor : actors) {
    std::array<Eigen::Vector4f, kStandInBalls> balls = actor->model().balls;
    for (Eigen::Vector4f& ball : balls) {
      ball << Eigen::Vector3f(actor->world_from_model * ball.head<3>()), actor->scale() * ball.w();
    }
    gl::Device::Restrict(actor->sky_shadow_area);
    SetGroundPlane(program, actor->model().ground)
        .Set("model_from_world", actor->world_from_model.inverse())
        .Set("ground_sky", actor->ground_sky)
        .Set("balls", balls)
        .Set("ambient", actor->weights.ambient)
        .Set("lost", actor->weights.lost);
    device.Fill();
    glEnable(GL_BLEND);  // The first needs none.
  }
}

}  // namespace gnomon::render
