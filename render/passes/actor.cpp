#include "render/passes/actor.h"

#include <cstddef>

#include "render/model/animation.h"

namespace gnomon::render {
namespace {

struct GpuVertex {
  Vertex surface;
  AtlasPoint light;
  Eigen::Vector3f resting_normal;
};

}  // namespace

GpuModel::GpuModel(std::shared_ptr<const PreparedModel> prepared_model)
    : prepared(std::move(prepared_model)),
      mesh_(sizeof(GpuVertex), {{3, offsetof(Vertex, position)},
                                {3, offsetof(Vertex, normal)},
                                {2, offsetof(Vertex, uv)},
                                {4, offsetof(Vertex, colour)},
                                {3, offsetof(GpuVertex, light)},
                                {3, offsetof(GpuVertex, resting_normal)}}) {
  const Model& model = prepared->mesh;
  SetVertices(model.vertices);
  mesh_.indices.Upload(model.triangles);
  if (prepared->basis.ground.empty()) return;
  ground_basis.UploadLayers(prepared->basis.ground,
                            {GroundShadowingPlane::kSide, GroundShadowingPlane::kSide});
  object_basis.UploadLayers(prepared->basis.object, prepared->atlas.size());
  receiver_positions.Upload(prepared->receivers.positions);
  receiver_normals.Upload(prepared->receivers.normals);

  const auto upload = [](auto& textures, GLenum format, const cv::Mat4b& pixels) {
    if (pixels.empty()) return;
    const auto [entry, is_new] = textures.try_emplace(pixels.data, format);
    if (is_new) entry->second.UploadMipmapped(pixels);
  };
  for (const Material& material : model.materials) {
    upload(colour_textures_, GL_SRGB8_ALPHA8, material.colour_texture);
    upload(colour_textures_, GL_SRGB8_ALPHA8, material.emission_texture);
    upload(data_textures_, GL_RGBA8, material.surface_texture);
    upload(data_textures_, GL_RGBA8, material.normal_texture);
  }
}

void GpuModel::SetVertices(std::span<const Vertex> posed) {
  std::vector<GpuVertex> vertices;
  vertices.reserve(posed.size());
  for (std::size_t i = 0; i < posed.size(); ++i)
    vertices.push_back({posed[i], prepared->atlas.points[i], prepared->mesh.vertices[i].normal});
  mesh_.vertices.Upload(vertices);
}

std::string GpuModel::DefinesOf(const Batch& batch) const {
  const Material& material = MaterialOf(batch);
  std::string defines;
  if (!material.colour_texture.empty()) defines += " COLOUR_TEXTURE";
  if (!material.surface_texture.empty()) defines += " SURFACE_TEXTURE";
  if (!material.normal_texture.empty()) defines += " NORMAL_TEXTURE";
  if (!material.emission_texture.empty()) defines += " EMISSION_TEXTURE";
  if (material.gloss > 0 || material.metallic > 0) defines += " GLOSSY";
  if (material.alpha == Material::Alpha::kMasked) defines += " MASKED";
  return defines;
}

void GpuModel::Draw(const Batch& batch, gl::Program& program) const {
  const Material& material = MaterialOf(batch);
  program
      .Set("base_colour",
           Eigen::Vector4f(material.colour[0], material.colour[1], material.colour[2], material.opacity))
      .Set("alpha_cutoff", material.alpha_cutoff)
      .Set("base_metallic", material.metallic)
      .Set("base_roughness", material.roughness)
      .Set("gloss", material.gloss)
      .Set("base_emission", material.emission);
  const auto bind = [&](const char* name, const auto& textures, const cv::Mat4b& pixels) {
    if (!pixels.empty()) program.Set(name, textures.at(pixels.data));
  };
  bind("colour_texture", colour_textures_, material.colour_texture);
  bind("emission_texture", colour_textures_, material.emission_texture);
  bind("surface_texture", data_textures_, material.surface_texture);
  bind("normal_texture", data_textures_, material.normal_texture);
  DrawBare(batch);
}

Actor::Actor(std::shared_ptr<GpuModel> gpu_model)
    : gpu(std::move(gpu_model)),
      bounds(model().bounds),
      ground(model().ground),
      posed_caster(is_animated() ? std::optional(model().caster) : std::nullopt),
      sun_volume(model().caster),
      spot_volume(posed_caster ? *posed_caster : model().caster) {}

void Actor::Place(const StagedModel& staged, const Eigen::Vector3f& ground_normal) {
  const Eigen::Affine3f placed = staged.placement.WorldFromModel(ground_normal);
  if (placed.matrix() != world_from_model.matrix()) cut_view = {};
  world_from_model = placed;
  lift_m = staged.placement.up_m;
  brightness = staged.brightness;
  if (!posed_caster || std::exchange(pose_time_s, staged.animation_s) == staged.animation_s) return;
  points = PosedPoints(model().mesh, staged.animation_s);
  gpu->SetVertices(PosedVertices(model().mesh, points));
  // It is never less than a speck, though an animation may shrink it to nothing.
  bounds = {points[0], points[0] + 1e-3F * model().bounds.sizes()};
  for (const Eigen::Vector3f& point : points) bounds.extend(point);
  ground = GroundShadowingPlane::Under(bounds);
  posed_caster->MoveTo(points);
  spot_volume.Forget();
  sun_map.sun_in_model.setZero();
}

std::vector<Eigen::Vector4f> Actor::Balls() const {
  std::vector<Eigen::Vector4f> balls;
  for (const SkyBall& ball : model().balls) {
    Eigen::Vector3f centre = ball.centre;
    for (const auto& [source, resting] : ball.anchors) {
      if (!points.empty()) centre += (points[source] - resting) / static_cast<float>(ball.anchors.size());
    }
    balls.emplace_back() << Eigen::Vector3f(world_from_model * centre), scale() * ball.radius;
  }
  return balls;
}

ShadowVolume::ShadowVolume(const ShadowCaster& caster)
    : caster_(&caster), mesh_(sizeof(Eigen::Vector4f), {{4, 0}}) {}

void ShadowVolume::Aim(const Eigen::Vector4f& light_in_model) {
  if (light_in_model == light_in_model_) return;
  if (light_in_model_.isZero(0)) {
    std::vector<Eigen::Vector4f> points;
    for (const float far : {0.0F, 1.0F}) {
      for (const Eigen::Vector3f& point : caster_->positions())
        points.emplace_back(point.x(), point.y(), point.z(), far);
    }
    mesh_.vertices.Upload(points);
  }
  const ShadowCaster::Volume volume = caster_->VolumeFor(light_in_model);
  mesh_.indices.Upload(volume.triangles);
  triangles_ = volume.triangles.size();
  without_far_cap_ = volume.without_far_cap;
  light_in_model_ = light_in_model;
}

void ShadowVolume::Draw(bool with_far_cap) const {
  mesh_.Draw(0, 3 * (with_far_cap ? triangles_ : without_far_cap_));
}

}  // namespace gnomon::render
