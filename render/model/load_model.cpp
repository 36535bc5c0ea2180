#include "render/model/load_model.h"

#include <assimp/scene.h>
#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "camera/response.h"
#include "render/model/animation.h"
#include "render/model/import_materials.h"
#include "render/model/import_scene.h"
#include "render/model/normals.h"

namespace gnomon::render {
namespace {

/// Where a file gives no normals, faces that meet at less than this are shaded as one curved surface.
constexpr float kCreaseDeg = 35;
/// In an OBJ file, no normals means flat faces; only facets too fine to be meant are smoothed.
constexpr float kObjCreaseDeg = 8;

/// Outside these sizes a model is all but surely in another unit than was assumed.
constexpr float kSmallestModelM = 1e-3F;
constexpr float kLargestModelM = 1e4F;

/// The turn that makes the model upright. assimp has already done that for COLLADA, but not for FBX.
Eigen::Matrix3f WorldFromFile(const aiScene& scene, bool z_up) {
  std::int32_t axis = z_up ? 2 : 1;
  std::int32_t sign = 1;
  if (!z_up && scene.mMetaData != nullptr) {
    scene.mMetaData->Get("UpAxis", axis);
    scene.mMetaData->Get("UpAxisSign", sign);
  }
  const Eigen::Vector3f up = Eigen::Vector3f::Unit(std::clamp(axis, 0, 2)) * (sign < 0 ? -1 : 1);
  const Eigen::Vector3f east = axis == 0 ? Eigen::Vector3f::UnitY() : Eigen::Vector3f::UnitX();
  Eigen::Matrix3f turn;
  turn << east.transpose(), up.cross(east).transpose(), up.transpose();
  return turn;
}

struct MeshInstance : PlacedMesh {
  Eigen::Affine3d world_from_mesh;
};

/// assimp's own step for this leaves a mirrored mesh inside out.
void CollectInstances(const aiScene& scene, const aiNode& node, const Eigen::Affine3d& world_from_parent,
                      std::vector<MeshInstance>& instances) {
  const Eigen::Affine3d parent_from_node(
      Eigen::Matrix<float, 3, 4, Eigen::RowMajor>(&node.mTransformation.a1).cast<double>());
  const Eigen::Affine3d world_from_node = world_from_parent * parent_from_node;
  for (const unsigned index : std::span(node.mMeshes, node.mNumMeshes)) {
    instances.push_back({{&node, scene.mMeshes[index]}, world_from_node});
  }
  for (const aiNode* child : std::span(node.mChildren, node.mNumChildren)) {
    CollectInstances(scene, *child, world_from_node, instances);
  }
}

/// In the mesh's own frame.
Vertex ReadVertex(const aiMesh& mesh, unsigned i, const Response& encoding) {
  Vertex vertex;
  vertex.position = Eigen::Vector3f(&mesh.mVertices[i].x);
  vertex.normal = mesh.HasNormals() ? Eigen::Vector3f(&mesh.mNormals[i].x) : Eigen::Vector3f::Zero();
  if (mesh.HasTextureCoords(0)) vertex.uv = Eigen::Vector2f(&mesh.mTextureCoords[0][i].x);
  if (!vertex.uv.allFinite()) vertex.uv.setZero();
  for (unsigned c = 0; c < 4 && mesh.HasVertexColors(0); ++c) {
    const float value = std::fmin(std::fmax(mesh.mColors[0][i][c], 0.0F), 1.0F);
    vertex.colour[c] = c < 3 ? encoding.Decode(value) : value;
  }
  return vertex;
}

/// Adds to the last batch, if that has the same material.
void AppendMesh(const MeshInstance& instance, const Response& encoding, Model& model) {
  const aiMesh& mesh = *instance.mesh;
  const Eigen::Matrix3d world_from_normal = instance.world_from_mesh.linear().inverse().transpose();
  const auto base = static_cast<std::uint32_t>(model.vertices.size());
  for (unsigned i = 0; i < mesh.mNumVertices; ++i) {
    Vertex& vertex = model.vertices.emplace_back(ReadVertex(mesh, i, encoding));
    vertex.source = base + i;
    vertex.position = (instance.world_from_mesh * vertex.position.cast<double>()).cast<float>();
    vertex.normal = (world_from_normal * vertex.normal.cast<double>()).normalized().cast<float>();
    if (!vertex.position.allFinite()) throw std::runtime_error("a vertex is not a finite number");
  }
  const bool is_mirrored = instance.world_from_mesh.linear().determinant() < 0;
  for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
    if (face.mNumIndices != 3) continue;
    if (model.batches.empty() || model.batches.back().material != mesh.mMaterialIndex) {
      model.batches.push_back(
          {.first = static_cast<std::uint32_t>(model.triangles.size()), .material = mesh.mMaterialIndex});
    }
    Triangle triangle = {base + face.mIndices[0], base + face.mIndices[1], base + face.mIndices[2]};
    if (is_mirrored) std::swap(triangle[1], triangle[2]);
    model.triangles.push_back(triangle);
    ++model.batches.back().count;
  }
}

Model ReadModel(const std::filesystem::path& file, const ModelOptions& options) {
  const std::shared_ptr<const aiScene> imported = ImportScene(file);
  const aiScene& scene = *imported;
  const bool is_gltf = IsFormat(scene, "glTF");
  if (options.unit_m && (IsFormat(scene, "FBX") || IsFormat(scene, "Collada"))) {
    throw std::runtime_error(
        "this format states its own unit, so --unit would be ambiguous (use --height or --scale)");
  }
  Model model;
  model.materials = ImportMaterials(scene, file);
  std::vector<MeshInstance> instances;
  CollectInstances(scene, *scene.mRootNode,
                   Eigen::Affine3d(WorldFromFile(scene, options.z_up).cast<double>()), instances);
  std::ranges::stable_sort(instances, {},
                           [](const MeshInstance& instance) { return instance.mesh->mMaterialIndex; });
  for (const MeshInstance& instance : instances) {
    const aiMesh* mesh = instance.mesh;
    // Only glTF stores linear vertex colours, and multiplies them by a colour that the author chose.
    AppendMesh(instance, is_gltf ? Response::Gamma(1) : Response(), model);
    if (!is_gltf && mesh->HasVertexColors(0)) model.materials[mesh->mMaterialIndex].colour = Rgb::Ones();
  }
  if (model.triangles.empty()) throw std::runtime_error("none of its faces has an area");
  model.animation = Animation::Of(imported, {instances.begin(), instances.end()}, options.animation);
  model.model_from_animation = WorldFromFile(scene, options.z_up);
  if (model.animation) model.vertices = PosedVertices(model, PosedPoints(model, std::nullopt));
  Resize(options, model);
  CompleteNormals(IsFormat(scene, "Wavefront") ? kObjCreaseDeg : kCreaseDeg, model);
  return model;
}

}  // namespace

void Resize(const ModelOptions& options, Model& model) {
  const Eigen::AlignedBox3f box = model.Bounds();
  if (options.height_m && !(box.sizes().z() > 1e-6F * box.sizes().maxCoeff())) {
    throw std::runtime_error("it is flat, so a height cannot size it (give its unit)");
  }
  const float scale = options.height_m ? *options.height_m / box.sizes().z() : options.unit_m.value_or(1);
  const float size = scale * box.sizes().maxCoeff();
  if (!(size >= kSmallestModelM && size <= kLargestModelM)) {
    throw std::runtime_error(
        fmt::format("it is {:.3g} m across, outside {} to {} m (give --unit or --height)", size,
                    kSmallestModelM, kLargestModelM));
  }
  const Eigen::Vector3f base(box.center().x(), box.center().y(), box.min().z());
  for (Vertex& vertex : model.vertices) {
    if (options.stand) vertex.position -= base;
    vertex.position *= scale;
  }
  if (options.stand) model.model_from_animation.pretranslate(-base);
  model.model_from_animation.prescale(scale);
}

Model LoadModel(const std::filesystem::path& file, const ModelOptions& options) {
  try {
    return ReadModel(file, options);
  } catch (const std::exception& error) {
    throw std::runtime_error(fmt::format("cannot load the model {}: {}", file.string(), error.what()));
  }
}

}  // namespace gnomon::render
