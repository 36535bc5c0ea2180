#include "render/model/animation.h"

#include <assimp/scene.h>

#include <algorithm>
#include <map>

#include "base/fail.h"

namespace gnomon::render {
namespace {

Eigen::Affine3f AffineOf(const aiMatrix4x4& matrix) {
  return Eigen::Affine3f(Eigen::Matrix<float, 3, 4, Eigen::RowMajor>(&matrix.a1));
}

Eigen::Vector3f VectorOf(const aiVector3D& vector) { return {vector.x, vector.y, vector.z}; }

/// The two keys around a time, and how far it has come from the first to the second.
template <typename Key>
std::tuple<const Key&, const Key&, float> KeysAround(const Key* first, unsigned count, double ticks) {
  const std::span keys(first, count);
  const auto next = std::ranges::upper_bound(keys, ticks, {}, &Key::mTime);
  if (next == keys.begin()) return {keys.front(), keys.front(), 0};
  if (next == keys.end()) return {keys.back(), keys.back(), 0};
  return {next[-1], *next, static_cast<float>((ticks - next[-1].mTime) / (next->mTime - next[-1].mTime))};
}

Eigen::Affine3f TrackAt(const aiNode& node, const aiNodeAnim& track, double ticks) {
  aiVector3D scale;
  aiQuaternion turn;
  aiVector3D place;
  node.mTransformation.Decompose(scale, turn, place);
  const auto follow = [&](const aiVectorKey* keys, unsigned count, aiVector3D& value) {
    if (count == 0) return;
    const auto [from, to, share] = KeysAround(keys, count, ticks);
    value = from.mValue + share * (to.mValue - from.mValue);
  };
  follow(track.mScalingKeys, track.mNumScalingKeys, scale);
  follow(track.mPositionKeys, track.mNumPositionKeys, place);
  if (track.mNumRotationKeys > 0) {
    const auto [from, to, share] = KeysAround(track.mRotationKeys, track.mNumRotationKeys, ticks);
    aiQuaternion::Interpolate(turn, from.mValue, to.mValue, share);
  }
  return AffineOf(aiMatrix4x4(scale, turn.Normalize(), place));
}

bool Moves(const aiNodeAnim& track) {
  const auto varies = [](const auto* keys, unsigned count) {
    return std::any_of(keys, keys + count, [&](const auto& key) { return key.mValue != keys->mValue; });
  };
  return varies(track.mPositionKeys, track.mNumPositionKeys) ||
         varies(track.mRotationKeys, track.mNumRotationKeys) ||
         varies(track.mScalingKeys, track.mNumScalingKeys);
}

class ImportedAnimation final : public Animation {
 public:
  ImportedAnimation(std::shared_ptr<const aiScene> scene, std::vector<PlacedMesh> meshes)
      : scene_(std::move(scene)), meshes_(std::move(meshes)) {}

  /// Plays the clip too, unless it is still, or drives a node that another does.
  void Add(const aiAnimation& clip) {
    const std::span tracks(clip.mChannels, clip.mNumChannels);
    const std::span morphs(clip.mMorphMeshChannels, clip.mNumMorphMeshChannels);
    if (!(clip.mDuration > 0) ||
        (morphs.empty() &&
         std::ranges::none_of(tracks, [](const aiNodeAnim* track) { return Moves(*track); })) ||
        std::ranges::any_of(tracks,
                            [&](const auto* track) { return tracks_.contains(track->mNodeName.C_Str()); }) ||
        std::ranges::any_of(morphs,
                            [&](const auto* morph) { return morphs_.contains(morph->mName.C_Str()); }))
      return;
    for (const aiNodeAnim* track : tracks) tracks_[track->mNodeName.C_Str()] = {&clip, track};
    for (const aiMeshMorphAnim* morph : morphs) {
      if (morph->mNumKeys > 0) morphs_[morph->mName.C_Str()] = {&clip, morph};
    }
  }

  bool empty() const { return tracks_.empty() && morphs_.empty(); }

  std::vector<Eigen::Vector3f> PointsAt(std::optional<double> time_s) const override {
    Skeleton skeleton;
    Place(*scene_->mRootNode, Eigen::Affine3f::Identity(), time_s, skeleton);
    std::vector<Eigen::Vector3f> points;
    for (const PlacedMesh& placed : meshes_) {
      const std::vector<Eigen::Vector3f> shape = Morphed(placed, time_s);
      std::vector<Eigen::Vector4f> sums(shape.size(), Eigen::Vector4f::Zero());
      for (const aiBone* bone : std::span(placed.mesh->mBones, placed.mesh->mNumBones)) {
        const auto joint = skeleton.by_name.find(bone->mName.C_Str());
        if (joint == skeleton.by_name.end()) continue;
        const Eigen::Affine3f file_from_mesh = joint->second * AffineOf(bone->mOffsetMatrix);
        for (const aiVertexWeight& weight : std::span(bone->mWeights, bone->mNumWeights))
          sums.at(weight.mVertexId) +=
              weight.mWeight * (file_from_mesh * shape.at(weight.mVertexId)).homogeneous();
      }
      const Eigen::Affine3f& file_from_node = skeleton.by_node.at(placed.node);
      for (std::size_t i = 0; i < shape.size(); ++i)
        points.emplace_back(sums[i].w() > 0 ? Eigen::Vector3f(sums[i].hnormalized())
                                            : file_from_node * shape[i]);
    }
    return points;
  }

 private:
  /// The file's frame from each node's.
  struct Skeleton {
    std::map<const aiNode*, Eigen::Affine3f> by_node;
    std::map<std::string_view, Eigen::Affine3f> by_name;
  };

  static double TicksOf(const aiAnimation& clip, double time_s) {
    constexpr double kUsualTicksPerSecond = 25;
    const double ticks = time_s * (clip.mTicksPerSecond > 0 ? clip.mTicksPerSecond : kUsualTicksPerSecond);
    return ticks - std::floor(ticks / clip.mDuration) * clip.mDuration;
  }

  void Place(const aiNode& node, const Eigen::Affine3f& file_from_parent, std::optional<double> time_s,
             Skeleton& skeleton) const {
    const auto track = tracks_.find(node.mName.C_Str());
    const Eigen::Affine3f file_from_node =
        file_from_parent * (time_s && track != tracks_.end()
                                ? TrackAt(node, *track->second.second, TicksOf(*track->second.first, *time_s))
                                : AffineOf(node.mTransformation));
    skeleton.by_node.emplace(&node, file_from_node);
    skeleton.by_name.emplace(node.mName.C_Str(), file_from_node);
    for (const aiNode* child : std::span(node.mChildren, node.mNumChildren))
      Place(*child, file_from_node, time_s, skeleton);
  }

  std::vector<Eigen::Vector3f> Morphed(const PlacedMesh& placed, std::optional<double> time_s) const {
    const aiMesh& mesh = *placed.mesh;
    std::vector<float> weights;
    for (const aiAnimMesh* target : std::span(mesh.mAnimMeshes, mesh.mNumAnimMeshes))
      weights.push_back(target->mWeight);
    if (const auto morph = morphs_.find(placed.node->mName.C_Str()); time_s && morph != morphs_.end()) {
      const auto& [clip, track] = morph->second;
      const auto [from, to, share] = KeysAround(track->mKeys, track->mNumKeys, TicksOf(*clip, *time_s));
      std::ranges::fill(weights, 0);
      for (const auto& [key, part] : {std::pair{&from, 1 - share}, {&to, share}}) {
        for (unsigned i = 0; i < key->mNumValuesAndWeights; ++i) {
          if (key->mValues[i] < weights.size())
            weights[key->mValues[i]] += part * static_cast<float>(key->mWeights[i]);
        }
      }
    }
    std::vector<Eigen::Vector3f> shape(mesh.mNumVertices);
    std::transform(mesh.mVertices, mesh.mVertices + mesh.mNumVertices, shape.begin(), VectorOf);
    for (std::size_t t = 0; t < weights.size(); ++t) {
      const aiAnimMesh& target = *mesh.mAnimMeshes[t];
      if (weights[t] == 0 || !target.HasPositions() || target.mNumVertices != mesh.mNumVertices) continue;
      for (unsigned i = 0; i < mesh.mNumVertices; ++i)
        shape[i] += weights[t] * VectorOf(target.mVertices[i] - mesh.mVertices[i]);
    }
    return shape;
  }

  std::shared_ptr<const aiScene> scene_;
  std::vector<PlacedMesh> meshes_;
  // By the name of their node.
  std::map<std::string_view, std::pair<const aiAnimation*, const aiNodeAnim*>> tracks_;
  std::map<std::string_view, std::pair<const aiAnimation*, const aiMeshMorphAnim*>> morphs_;
};

/// Two edges of a triangle and its normal, as columns.
Eigen::Matrix3f AxesOf(const Triangle& triangle, std::span<const Vertex> vertices) {
  const Eigen::Vector3f across = vertices[triangle[1]].position - vertices[triangle[0]].position;
  const Eigen::Vector3f up = vertices[triangle[2]].position - vertices[triangle[0]].position;
  Eigen::Matrix3f axes;
  axes << across, up, across.cross(up).normalized();
  return axes;
}

}  // namespace

std::shared_ptr<const Animation> Animation::Of(std::shared_ptr<const aiScene> scene,
                                               std::vector<PlacedMesh> meshes, const std::string& name) {
  if (name == "none") return nullptr;
  const std::span clips(scene->mAnimations, scene->mNumAnimations);
  const auto animation = std::make_shared<ImportedAnimation>(std::move(scene), std::move(meshes));
  std::string names;
  bool is_found = name.empty();
  for (std::size_t i = 0; i < clips.size(); ++i) {
    names += fmt::format("{}{}: {}", i == 0 ? "" : ", ", i, clips[i]->mName.C_Str());
    if (!name.empty() && name != clips[i]->mName.C_Str() && name != std::to_string(i)) continue;
    is_found = true;
    animation->Add(*clips[i]);
  }
  if (!is_found) Fail("it has no animation {}; it has {}", name, names.empty() ? "none" : names);
  return animation->empty() ? nullptr : animation;
}

std::vector<Eigen::Vector3f> PosedPoints(const Model& model, std::optional<double> time_s) {
  std::vector<Eigen::Vector3f> points = model.animation->PointsAt(time_s);
  for (Eigen::Vector3f& point : points) {
    point = model.model_from_animation * point;
    if (!point.allFinite()) Fail("an animation moves a vertex to what is not a finite number");
  }
  return points;
}

std::vector<Vertex> PosedVertices(const Model& model, std::span<const Eigen::Vector3f> points) {
  std::vector<Vertex> posed = model.vertices;
  for (Vertex& vertex : posed) {
    vertex.position = points[vertex.source];
    vertex.normal *= 1e-20F;  // It remains where no triangle has an area.
  }
  for (const Triangle& triangle : model.triangles) {
    const Eigen::Matrix3f axes = AxesOf(triangle, posed);
    const Eigen::Matrix3f turn =
        axes.determinant() * (AxesOf(triangle, model.vertices) * axes.inverse()).transpose();
    if (!turn.allFinite()) continue;
    for (const std::uint32_t corner : triangle) posed[corner].normal += turn * model.vertices[corner].normal;
  }
  for (Vertex& vertex : posed) vertex.normal.stableNormalize();
  return posed;
}

}  // namespace gnomon::render
