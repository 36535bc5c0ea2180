#pragma once

#include <optional>
#include <span>
#include <string>

#include "render/model/model.h"

struct aiScene;
struct aiNode;
struct aiMesh;

namespace gnomon::render {

/// One of the places where a file puts a mesh.
struct PlacedMesh {
  const aiNode* node;
  const aiMesh* mesh;
};

/// The node tracks, skins and morph targets of a file. Its points are the vertices of its meshes, in order.
class Animation {
 public:
  /// `name` is a clip's name, its number from 0, or "none". Without one, the first clip plays, and with it
  /// each that moves only other nodes. Returns null if nothing moves; throws if there is no such clip.
  static std::shared_ptr<const Animation> Of(std::shared_ptr<const aiScene> scene,
                                             std::vector<PlacedMesh> meshes, const std::string& name);

  virtual ~Animation() = default;

  /// In the file's frame. Each clip repeats. Without a time, the nodes are at rest.
  virtual std::vector<Eigen::Vector3f> PointsAt(std::optional<double> time_s) const = 0;
};

/// The points of a model's animation, in the model's frame.
std::vector<Eigen::Vector3f> PosedPoints(const Model& model, std::optional<double> time_s);

/// The model's vertices at those points. Their normals turn with the triangles around them.
std::vector<Vertex> PosedVertices(const Model& model, std::span<const Eigen::Vector3f> points);

}  // namespace gnomon::render
