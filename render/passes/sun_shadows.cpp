#include "render/passes/sun_shadows.h"

#include "render/stage.h"

namespace gnomon::render {
namespace {

/// A closed model's map only tells how far away the caster is, which sets the penumbra.
constexpr int kClosedMapSide = 512;
constexpr int kOpenMapSide = 2048;
constexpr int kCostlyMapSide = 1024;  ///< For an animated model, and a cut.

/// Of a model's size. It keeps the map's rim empty, which is what a point outside the map reads.
constexpr float kMapMarginShare = 0.03F;

constexpr float kLongestShadowM = 2000;
constexpr float kLongestLampShadowM = 200;

/// A volume starts this share of its model's size behind the lit surfaces, so that those stay out of it.
constexpr float kSelfShadowGap = 0.006F;

/// The radius over which shadows on the real picture are smoothed. The models have several samples instead.
constexpr float kAntialiasPx = 0.7F;

/// How far the shadow of the actor's top falls along the sunbeams.
float ShadowLength(const Actor& actor, const Eigen::Vector3f& sun_in_world) {
  const float drop = actor.scale() * std::max(actor.height(), 0.0F) + actor.lowest_receiver_m;
  return std::min(drop / sun_in_world.z(), kLongestShadowM);
}

Eigen::Affine3f SunFromModel(const Eigen::AlignedBox3f& bounds, const Eigen::Vector3f& sun_in_model) {
  const Eigen::Vector3f across = sun_in_model.unitOrthogonal();
  Eigen::Affine3f turn = Eigen::Affine3f::Identity();
  turn.linear() << across.transpose(), sun_in_model.cross(across).transpose(), sun_in_model.transpose();
  Eigen::AlignedBox3f box;
  for (const Eigen::Vector3f& corner : Corners(bounds, turn)) box.extend(corner);
  const Eigen::Vector3f sizes = box.sizes().array() + kMapMarginShare * bounds.diagonal().norm();
  return Eigen::Translation3f(0.5F, 0.5F, 0.5F) * sizes.cwiseInverse().asDiagonal() *
         Eigen::Translation3f(-box.center()) * turn;
}

void DrawSunMap(gl::Device& device, Actor& actor) {
  SunMap& map = actor.sun_map;
  const GpuModel& gpu = *actor.gpu;
  const int side = actor.has_sun_volume() ? kClosedMapSide
                   : actor.is_animated()  ? kCostlyMapSide
                                          : kOpenMapSide;
  const auto draw = [&](bool glass) {
    for (const Batch& batch : actor.model().mesh.batches) {
      const Material::Alpha alpha = gpu.MaterialOf(batch).alpha;
      map.has_glass = map.has_glass || alpha == Material::Alpha::kBlended;
      if ((alpha == Material::Alpha::kBlended) != glass) continue;
      gl::Program& program = device.Use("from_sun.vert", "from_sun.frag",
                                        alpha == Material::Alpha::kOpaque ? "" : gpu.DefinesOf(batch));
      gpu.Draw(batch, program.Set("sun_from_model", map.sun_from_model));
    }
  };
  device.Begin({.colours = {}, .depth = &map.depth, .size = {side, side}});
  gl::Device::ClearDepthAndStencil();
  glEnable(GL_DEPTH_TEST);
  draw(false);
  if (!map.has_glass) return;

  device.Begin({.colours = {&map.glass}, .size = {kClosedMapSide, kClosedMapSide}});
  gl::Device::ClearColour(0, {1, 1, 1, 0});
  glEnable(GL_BLEND);
  glBlendFunc(GL_DST_COLOR, GL_ZERO);
  glBlendEquationSeparate(GL_FUNC_ADD, GL_MAX);
  draw(true);
}

/// Whether the eye or the near plane may be inside the actor's volume, where depth-pass miscounts.
bool MayShadowEye(const View& view, const Actor& actor, const Eigen::Vector4f& light) {
  const Eigen::Vector3f to_light = (light.head<3>() - light.w() * view.eye).normalized();
  const Eigen::Vector3f to_actor = actor.centre() - view.eye;
  const float miss = (to_actor - std::max(to_actor.dot(to_light), 0.0F) * to_light).norm();
  constexpr float kRadiusShare = 0.55F;             // Half its size, and the gap before its volume.
  constexpr float kNearCornerM = 10 * kNearPlaneM;  // From the eye, even for the widest lens.
  return miss < kRadiusShare * actor.size() + kNearCornerM;
}

}  // namespace

void FollowSun(gl::Device& device, FragmentLists& lists, const Eigen::Vector3f& sun_in_world, Actor& actor) {
  const Eigen::Vector3f sun = (actor.world_from_model.linear().transpose() * sun_in_world).normalized();
  if ((sun - actor.sun_map.sun_in_model).norm() < kSunStepRadians) return;
  actor.sun_map.sun_in_model = sun;
  actor.sun_map.sun_from_model = SunFromModel(actor.bounds, sun);
  if (actor.is_cut()) return ResolveCutFromSun(device, lists, kCostlyMapSide, actor);
  DrawSunMap(device, actor);
  if (actor.has_sun_volume()) actor.sun_volume.Aim({sun.x(), sun.y(), sun.z(), 0});
}

cv::Rect SunShadowArea(const View& view, const Eigen::Vector3f& sun_in_world, const Actor& actor) {
  const float length = ShadowLength(actor, sun_in_world);
  const Eigen::Vector3f penumbra =
      Eigen::Vector3f::Constant(length * static_cast<float>(Radians(kSunAngularRadiusDeg)) / actor.scale());
  const Eigen::AlignedBox3f& bounds = actor.bounds;
  std::vector<Eigen::Vector3f> points;
  for (const Eigen::Vector3f& corner :
       Corners({bounds.min() - penumbra, bounds.max() + penumbra}, actor.world_from_model)) {
    const float above_lowest =
        corner.z() - actor.world_from_plane().translation().z() + actor.lowest_receiver_m;
    points.push_back(corner);
    points.emplace_back(corner - std::clamp(above_lowest / sun_in_world.z(), 0.0F, length) * sun_in_world);
  }
  return Grown(view.Bounds(points), 2) & view.Whole();
}

gl::Program& SetSunMap(gl::Program& program, const Actor& actor) {
  const Eigen::Affine3f sun_from_world = actor.sun_from_world();
  const Eigen::Vector3f metres = sun_from_world.linear().rowwise().norm().cwiseInverse();
  program.Set("sun_from_world", sun_from_world)
      .Set("sun_depth", actor.sun_map.depth)
      .Set("sun_map_depth_m", metres.z())
      .Set("sun_map_texel_m",
           metres.head<2>().maxCoeff() / static_cast<float>(actor.sun_map.depth.size().width));
  return actor.sun_map.has_glass ? program.Set("sun_glass", actor.sun_map.glass) : program;
}

void DrawShadowVolumes(gl::Device& device, const Receiving& receiving, const cv::Rect& area,
                       std::span<Actor* const> casters, const Eigen::Vector4f& light, gl::Texture& lit) {
  const bool is_sun = light.w() == 0;
  device.Begin({.colours = {}, .depth = receiving.depth, .size = receiving.view.size, .area = area});
  const GLint zero = 0;
  glClearBufferiv(GL_STENCIL, 0, &zero);
  for (const GLenum feature : std::array<GLenum, 3>{GL_DEPTH_TEST, GL_STENCIL_TEST, GL_DEPTH_CLAMP})
    glEnable(feature);
  glDepthMask(GL_FALSE);
  glStencilFunc(GL_ALWAYS, 0, ~0U);
  gl::Program& program = device.Use("volume.vert", "volume.frag").Set(receiving.view).Set("light", light);
  for (const Actor* actor : casters) {
    const bool depth_fail = MayShadowEye(receiving.view, *actor, light);
    glStencilOpSeparate(GL_FRONT, GL_KEEP, depth_fail ? GL_DECR_WRAP : GL_KEEP,
                        depth_fail ? GL_KEEP : GL_INCR_WRAP);
    glStencilOpSeparate(GL_BACK, GL_KEEP, depth_fail ? GL_INCR_WRAP : GL_KEEP,
                        depth_fail ? GL_KEEP : GL_DECR_WRAP);
    program.Set("world_from_model", actor->world_from_model)
        .Set("near_push", receiving.is_virtual || actor->is_stand_in ? kSelfShadowGap * actor->size() : 0)
        .Set("far_push",
             is_sun ? ShadowLength(*actor, light.head<3>()) + actor->size() : kLongestLampShadowM);
    // Depth-pass never counts the sun's far cap, which is under the ground, unless the ground has a pit.
    (is_sun ? actor->sun_volume : actor->spot_volume).Draw(depth_fail || !is_sun);
  }

  device.Begin({.colours = {&lit}, .depth = receiving.depth, .size = receiving.view.size});
  gl::Device::ClearColour(0, Eigen::Vector4f::Ones());
  gl::Device::Restrict(area);
  glEnable(GL_STENCIL_TEST);
  glStencilFunc(GL_NOTEQUAL, 0, ~0U);
  glStencilOp(GL_KEEP, GL_KEEP, GL_KEEP);
  device.UseOnPixels("volume.frag").Set("colour", Eigen::Vector4f(0, 0, 0, 0));
  device.Fill();
}

const gl::Texture& SunShadows::Draw(gl::Device& device, const Receiving& receiving, const cv::Rect& area,
                                    std::span<Actor* const> casters, const Eigen::Vector3f& sun_in_world) {
  const auto set_receivers = [&](gl::Program& program) -> gl::Program& {
    return program.Set(receiving.view)
        .Set("receiver_depth", *receiving.depth)
        .Set("receiver_normals", *receiving.normals)
        .Set("sun", sun_in_world)
        .Set("antialias_pixels", receiving.is_virtual ? 0 : std::hypot(kAntialiasPx, 2 * receiving.blur_px));
  };
  std::vector<Actor*> closed;
  device.Begin({.colours = {&by_maps_}, .size = receiving.view.size, .area = area});
  gl::Device::ClearColour(0, {1, 0, 0, 1});
  glEnable(GL_BLEND);
  glBlendFunc(GL_DST_COLOR, GL_ZERO);
  glBlendEquationSeparate(GL_MIN, GL_FUNC_ADD);
  for (Actor* actor : casters) {
    const cv::Rect reach = SunShadowArea(receiving.view, sun_in_world, *actor) & area;
    if (reach.empty()) continue;
    const bool is_closed = actor->has_sun_volume();
    if (is_closed) closed.push_back(actor);
    gl::Device::Restrict(reach);
    const std::string defines =
        std::string(is_closed ? "" : "OPEN") + (actor->sun_map.has_glass ? " GLASS" : "");
    SetSunMap(set_receivers(device.UseOnPixels("sun_by_map.frag", defines)), *actor);
    device.Fill();
  }

  DrawShadowVolumes(device, receiving, area, closed,
                    {sun_in_world.x(), sun_in_world.y(), sun_in_world.z(), 0}, hard_);

  device.Begin({.colours = {&soft_}, .size = receiving.view.size});
  gl::Device::ClearColour(0, Eigen::Vector4f::Ones());
  gl::Device::Restrict(area);
  set_receivers(device.UseOnPixels("penumbra.frag")).Set("hard", hard_).Set("by_maps", by_maps_);
  device.Fill();
  return soft_;
}

}  // namespace gnomon::render
