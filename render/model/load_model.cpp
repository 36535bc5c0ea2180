#include "render/model/load_model.h"

#include <assimp/commonMetaData.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <assimp/Importer.hpp>
#include <span>

#include "render/model/import_materials.h"
#include "render/model/normals.h"
#include "render/shot.h"

namespace gnomon::render {
namespace {

/// Where a file gives no normals, faces that meet at less than this are shaded as one curved surface.
constexpr float kCreaseDeg = 35;
/// In an OBJ file, no normals means flat faces; only facets too fine to be meant are smoothed.
constexpr float kObjCreaseDeg = 8;

/// Outside these sizes a model is all but surely in another unit than was assumed.
constexpr float kSmallestModelM = 1e-3F;
constexpr float kLargestModelM = 1e4F;

bool IsFormat(const aiScene& scene, std::string_view importer_name) {
  aiString name;
  return scene.mMetaData != nullptr && scene.mMetaData->Get(AI_METADATA_SOURCE_FORMAT, name) &&
         std::string_view(name.C_Str()).find(importer_name) != std::string_view::npos;
}

/// Counts every instance, before they are made.
std::size_t CountTriangles(const aiScene& scene, const aiNode& node) {
  std::size_t count = 0;
  for (const unsigned index : std::span(node.mMeshes, node.mNumMeshes)) {
    const aiMesh& mesh = *scene.mMeshes[index];
    for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces))
      count += std::max(face.mNumIndices, 2U) - 2;
  }
  for (const aiNode* child : std::span(node.mChildren, node.mNumChildren)) {
    if (count <= kMaxModelTriangles) count += CountTriangles(scene, *child);
  }
  return count;
}

const aiScene& Import(Assimp::Importer& importer, const std::filesystem::path& file) {
  std::error_code error;
  const std::uintmax_t bytes = std::filesystem::file_size(file, error);
  if (error) throw std::runtime_error(error.message());
  if (bytes > kMaxModelFileBytes) {
    throw std::runtime_error(
        fmt::format("it has {} MiB, over the limit of {}", bytes >> 20U, kMaxModelFileBytes >> 20U));
  }
  const auto checked = [&](const aiScene* scene) {
    if (scene == nullptr) throw std::runtime_error(importer.GetErrorString());
    return scene;
  };
  const aiScene* scene = checked(importer.ReadFile(file.string(), aiProcess_ValidateDataStructure));
  const std::size_t triangles = CountTriangles(*scene, *scene->mRootNode);
  if (triangles == 0 || (scene->mFlags & AI_SCENE_FLAGS_INCOMPLETE) != 0) {
    throw std::runtime_error("it has no faces, only points, lines or a skeleton");
  }
  if (triangles > kMaxModelTriangles) {
    throw std::runtime_error(
        fmt::format("it has more than {} triangles, which is the limit", kMaxModelTriangles));
  }
  importer.SetPropertyInteger(AI_CONFIG_PP_SBP_REMOVE, aiPrimitiveType_POINT | aiPrimitiveType_LINE);
  // STL can only hold the normals of faces, even of a curved surface.
  const unsigned drop_normals = IsFormat(*scene, "STL") ? unsigned{aiProcess_DropNormals} : 0;
  return *checked(importer.ApplyPostProcessing(
      aiProcess_GlobalScale | aiProcess_PreTransformVertices | aiProcess_Triangulate | aiProcess_SortByPType |
      aiProcess_GenUVCoords | aiProcess_TransformUVCoords | aiProcess_FlipUVs |
      aiProcess_JoinIdenticalVertices | drop_normals));
}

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

Vertex ReadVertex(const aiMesh& mesh, unsigned i, const Eigen::Matrix3f& world_from_file,
                  float colour_gamma) {
  Vertex vertex;
  vertex.position = world_from_file * Eigen::Vector3f(&mesh.mVertices[i].x);
  if (!vertex.position.allFinite()) throw std::runtime_error("a vertex is not a finite number");
  vertex.normal = Eigen::Vector3f::Zero();
  if (mesh.HasNormals())
    vertex.normal = (world_from_file * Eigen::Vector3f(&mesh.mNormals[i].x)).normalized();
  if (mesh.HasTextureCoords(0)) vertex.uv = Eigen::Vector2f(&mesh.mTextureCoords[0][i].x);
  if (!vertex.uv.allFinite()) vertex.uv.setZero();
  for (unsigned c = 0; c < 4 && mesh.HasVertexColors(0); ++c) {
    const float value = std::fmin(std::fmax(mesh.mColors[0][i][c], 0.0F), 1.0F);
    vertex.colour[c] = c < 3 ? Linear(value, colour_gamma) : value;
  }
  return vertex;
}

void AppendMesh(const aiMesh& mesh, const Eigen::Matrix3f& world_from_file, float colour_gamma,
                Model& model) {
  const auto base = static_cast<std::uint32_t>(model.vertices.size());
  for (unsigned i = 0; i < mesh.mNumVertices; ++i) {
    model.vertices.push_back(ReadVertex(mesh, i, world_from_file, colour_gamma));
  }
  Batch batch{.first = static_cast<std::uint32_t>(model.triangles.size()), .material = mesh.mMaterialIndex};
  for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
    if (face.mNumIndices != 3) continue;
    model.triangles.push_back({base + face.mIndices[0], base + face.mIndices[1], base + face.mIndices[2]});
    ++batch.count;
  }
  if (batch.count > 0) model.batches.push_back(batch);
}

Model ReadModel(const std::filesystem::path& file, const ModelOptions& options) {
  Assimp::Importer importer;
  const aiScene& scene = Import(importer, file);
  const bool is_gltf = IsFormat(scene, "glTF");
  if (options.unit_m && (IsFormat(scene, "FBX") || IsFormat(scene, "Collada"))) {
    throw std::runtime_error(
        "this format states its own unit, so --unit would be ambiguous (use --height or --scale)");
  }
  Model model;
  model.materials = ImportMaterials(scene, file);
  for (const aiMesh* mesh : std::span(scene.mMeshes, scene.mNumMeshes)) {
    // Only glTF stores linear vertex colours, and multiplies them by a colour that the author chose.
    AppendMesh(*mesh, WorldFromFile(scene, options.z_up), is_gltf ? 1 : kSrgb, model);
    if (!is_gltf && mesh->HasVertexColors(0)) model.materials[mesh->mMaterialIndex].colour = Rgb::Ones();
  }
  if (model.triangles.empty()) throw std::runtime_error("none of its faces has an area");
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
}

Model LoadModel(const std::filesystem::path& file, const ModelOptions& options) {
  try {
    return ReadModel(file, options);
  } catch (const std::exception& error) {
    throw std::runtime_error(fmt::format("cannot load the model {}: {}", file.string(), error.what()));
  }
}

}  // namespace gnomon::render
