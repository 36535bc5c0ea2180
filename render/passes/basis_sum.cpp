#include "render/passes/basis_sum.h"

#include "render/passes/sun_shadows.h"

namespace gnomon::render {
namespace {

/// Once a model is this share of its size off the ground, its ground plane's basis images no longer hold.
constexpr float kAirborneShare = 0.05F;

/// A model that takes less of another's view than this hides no sky from it.
constexpr float kLeastSeenShare = 0.002F;

/// The other models that hide most of an actor's sky, as balls.
struct Neighbours {
  std::vector<Eigen::Vector4f> balls;
  AmbientCube lost = {};  ///< To the first of them.
};

Neighbours NeighboursOf(const Actor& actor, std::span<Actor* const> all) {
  std::multimap<float, const Actor*, std::greater<>> by_share;
  for (const Actor* other : all) {
    if (other == &actor || other->is_excavation()) continue;
    const float gap = std::max((other->centre() - actor.centre()).norm() - actor.size() / 2, 1e-6F);
    by_share.emplace(std::pow(other->size() / 4 / gap, 2.0F), other);
  }
  Neighbours neighbours;
  for (const auto& [share, other] : by_share) {
    const std::vector<Eigen::Vector4f> balls = other->Balls();
    if (share < kLeastSeenShare || neighbours.balls.size() + balls.size() > kMostBalls) break;
    if (neighbours.balls.empty()) neighbours.lost = other->weights.lost;
    neighbours.balls.insert(neighbours.balls.end(), balls.begin(), balls.end());
  }
  return neighbours;
}

}  // namespace

gl::Program& SetGroundPlane(gl::Program& program, const GroundShadowingPlane& plane) {
  return program.Set("plane_centre", Eigen::Vector2f(plane.centre))
      .Set("plane_reach", Eigen::Vector2f(plane.reach))
      .Set("plane_knee", Eigen::Vector2f(plane.knee));
}

gl::Program& SetBalls(gl::Program& program, std::span<const Eigen::Vector4f> balls, const AmbientCube& lost) {
  if (!balls.empty()) program.Set("balls", balls);
  return program.Set("ball_count", static_cast<int>(balls.size())).Set("lost", lost);
}

void SumBasisImages(gl::Device& device, const Daylight& light, std::span<Actor* const> all, Actor& actor) {
  const PreparedModel& model = actor.model();
  const std::string defines = "LIGHTS_" + std::to_string(model.dome.sky_lights());
  actor.lights.Upload(actor.weights.lights);
  glBindBufferBase(GL_UNIFORM_BUFFER, 0, actor.lights.id());

  if (actor.ground_all.size().empty())
    actor.ground_all.UploadMipmapped(cv::Mat4b(actor.gpu->ground_basis.size(), cv::Vec4b()));
  device.Begin({.colours = {&actor.ground_sky, &actor.ground_all}, .size = actor.gpu->ground_basis.size()});
  const float ball_share =
      actor.is_animated() ? 1 : std::min(std::abs(actor.lift_m) / (kAirborneShare * actor.size()), 1.0F);
  gl::Program& ground = device.UseOnPixels(
      "sum_ground.frag", defines + (light.HasSun() ? " SUN" : "") + (ball_share > 0 ? " BALLS" : ""));
  SetGroundPlane(SetBalls(ground, actor.Balls(), actor.weights.lost), actor.ground)
      .Set("basis", actor.gpu->ground_basis)
      .Set("world_from_plane", actor.world_from_plane())
      .Set("ball_share", ball_share);
  if (light.HasSun()) {
    SetSunMap(ground, actor)
        .Set("real_sun", actor.real_sun)
        .Set("sun_on_ground", Rgb(light.irradiance.sun * light.sun_in_world.z()));
  }
  device.Fill();
  glGenerateTextureMipmap(actor.ground_all.id());
  if (actor.body_area.empty()) return;

  // The atlas is of the model at rest, which is taken along to where its pose has carried it.
  const Eigen::Vector3f carried = actor.bounds.center() - model.bounds.center();
  GroundShadowingPlane plane = actor.ground;
  plane.centre -= carried.head<2>().array();
  const Neighbours neighbours = NeighboursOf(actor, all);
  device.Begin({.colours = {&actor.atlas}, .size = model.atlas.size()});
  gl::Program& object =
      device.UseOnPixels("sum_object.frag", defines + (neighbours.balls.empty() ? "" : " BALLS"));
  SetGroundPlane(SetBalls(object, neighbours.balls, neighbours.lost), plane)
      .Set("basis", actor.gpu->object_basis)
      .Set("positions", actor.gpu->receiver_positions)
      .Set("normals", actor.gpu->receiver_normals)
      .Set("ground_all", actor.ground_all)
      .Set("irradiance_map", actor.irradiance_map)
      .Set("lift", actor.lift_m / actor.scale() + carried.z())
      .Set("world_from_model", Eigen::Affine3f(actor.world_from_model * Eigen::Translation3f(carried)));
  device.Fill();
}

}  // namespace gnomon::render
