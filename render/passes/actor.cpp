#include "render/passes/actor.h"

#include <cstddef>

namespace gnomon::render {
namespace {

struct GpuVertex {
  Vertex surface;
  AtlasPoint light;
};

}  // namespace

GpuModel::GpuModel(std::shared_ptr<const PreparedModel> prepared_model)
    : prepared(std::move(prepared_model)),
      mesh_(sizeof(GpuVertex), {{3, offsetof(Vertex, position)},
                                {3, offsetof(Vertex, normal)},
                                {2, offsetof(Vertex, uv)},
                                {4, offsetof(Vertex, colour)},
                                {3, offsetof(GpuVertex, light)}}) {
  const Model& model = prepared->mesh;
  std::vector<GpuVertex> vertices;
  vertices.reserve(model.vertices.size());
  for (const Vertex& vertex : model.vertices)
    vertices.push_back({vertex, prepared->atlas.points[vertices.size()]});
  mesh_.vertices.Upload(vertices);
  mesh_.indices.Upload(model.triangles);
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
  mesh_.Draw(3 * std::size_t{batch.first}, 3 * std::size_t{batch.count});
}

std::array<Eigen::Vector4f, kStandInBalls> Actor::Balls() const {
  std::array<Eigen::Vector4f, kStandInBalls> balls = model().balls;
  for (Eigen::Vector4f& ball : balls)
    ball << Eigen::Vector3f(world_from_model * ball.head<3>()), scale() * ball.w();
  return balls;
}

ShadowVolume::ShadowVolume(const ShadowCaster& caster)
    : caster_(&caster), mesh_(sizeof(Eigen::Vector4f), {{4, 0}}) {}

void ShadowVolume::Aim(const Eigen::Vector4f& light_in_model) {
  if (light_in_model == light_in_model_) return;
  if (mesh_.vertices.bytes() == 0) {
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
