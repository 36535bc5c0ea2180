#include "render/model/solids.h"

#include <algorithm>

#include "base/fail.h"
#include "render/model/topology.h"

namespace gnomon::render {
namespace {

constexpr int kRoundSides = 64;

/// The side of the unit cube, standing on the origin, that `normal` points out of.
void AddCubeSide(const Eigen::Vector3f& normal, Model& model) {
  const Eigen::Vector3f across(normal.z(), normal.x(), normal.y());
  const Eigen::Vector3f up = normal.cross(across);
  const auto first = static_cast<std::uint32_t>(model.vertices.size());
  for (const auto& [x, y] : {std::pair{-1, -1}, {1, -1}, {1, 1}, {-1, 1}}) {
    model.vertices.push_back(
        {.position = (Eigen::Vector3f::UnitZ() + normal + x * across + y * up) / 2, .normal = normal});
  }
  model.triangles.push_back({first, first + 1, first + 2});
  model.triangles.push_back({first, first + 2, first + 3});
}

Model UnitShape(Primitive::Kind kind, const Material& material) {
  if (kind == Primitive::Kind::kCylinder)
    return Lathe({{0, 0}, {0.5F, 0}, {0.5F, 1}, {0, 1}}, kRoundSides, material);
  if (kind == Primitive::Kind::kSphere) {
    std::vector<Eigen::Vector2f> profile = {{0, 0}};
    for (int i = 1; i < kRoundSides / 2; ++i) {
      const float angle = 2 * kPi * static_cast<float>(i) / kRoundSides;
      profile.emplace_back(std::sin(angle) / 2, (1 - std::cos(angle)) / 2);
    }
    profile.emplace_back(0, 1);
    return Lathe(profile, kRoundSides, material);
  }
  Model model;
  if (kind == Primitive::Kind::kPlane) {
    AddCubeSide(-Eigen::Vector3f::UnitY(), model);
    for (Vertex& vertex : model.vertices) vertex.position.y() = 0;
  } else {
    for (int side = 0; side < 6; ++side)
      AddCubeSide(Eigen::Vector3f::Unit(side / 2) * (side % 2 == 0 ? 1 : -1), model);
  }
  model.batches = {{.count = static_cast<std::uint32_t>(model.triangles.size())}};
  model.materials = {material};
  return model;
}

void CheckSolid(const Model& solid) {
  if (solid.animation) Fail("an animated model cannot be part of a cut (give it animation: none)");
  if (std::ranges::any_of(solid.batches, [&](const Batch& batch) {
        return solid.materials[batch.material].alpha != Material::Alpha::kOpaque;
      }))
    Fail("a model with glass or cut-outs cannot be part of a cut");
  if (!ShadowCaster(solid).closed())
    Fail("only closed solids can be part of a cut, and one of these has holes");
}

void AppendOperand(const Model& solid, std::uint32_t operand, Model& whole) {
  const bool is_inside_out = solid.Volume() < 0;
  const bool inwards = FacesInwards(whole.cut, operand);
  for (const Batch& batch : solid.batches) {
    whole.batches.push_back({batch.first + static_cast<std::uint32_t>(whole.triangles.size()), batch.count,
                             batch.material + static_cast<std::uint32_t>(whole.materials.size()), operand});
  }
  for (Triangle triangle : solid.triangles) {
    for (std::uint32_t& corner : triangle) corner += static_cast<std::uint32_t>(whole.vertices.size());
    if (inwards != is_inside_out) std::swap(triangle[1], triangle[2]);
    whole.triangles.push_back(triangle);
  }
  for (const Vertex& vertex : solid.vertices)
    whole.vertices.emplace_back(vertex).normal *= inwards != is_inside_out ? -1.0F : 1.0F;
  whole.materials.insert(whole.materials.end(), solid.materials.begin(), solid.materials.end());
}

/// Enough of the ground to hold a hole within `bounds`.
Model GroundAround(const Eigen::AlignedBox3f& bounds) {
  const float margin = 0.1F * bounds.sizes().maxCoeff();
  const float depth = margin - bounds.min().z();
  Model slab = ModelOf({.size = {bounds.sizes().x() + margin, bounds.sizes().y() + margin, depth}}, {});
  Transform(Eigen::Affine3f(Eigen::Translation3f(bounds.center().x(), bounds.center().y(), -depth)), slab);
  return slab;
}

}  // namespace

Model ModelOf(const Primitive& shape, const Material& material) {
  Model model = UnitShape(shape.kind, material);
  Transform(Eigen::Affine3f(shape.size.asDiagonal()), model);
  return model;
}

void Transform(const Eigen::Affine3f& transform, Model& model) {
  const Eigen::Matrix3f for_normals = transform.linear().inverse().transpose();
  for (Vertex& vertex : model.vertices) {
    vertex.position = transform * vertex.position;
    vertex.normal = (for_normals * vertex.normal).normalized();
  }
  model.model_from_animation = transform * model.model_from_animation;
}

bool FacesInwards(const Cut& cut, std::size_t operand) {
  const Operation operation = cut.operations[operand];
  return operation != Operation::kGround && (operation == Operation::kSubtract) != cut.IsExcavation();
}

Model Combine(std::span<const Operand> operands, bool excavation) {
  if (operands.size() >= kMostOperands) Fail("a cut joins at most {} solids", kMostOperands - 1);
  Model whole;
  Eigen::AlignedBox3f& bounds = whole.cut.bounds;
  if (excavation) whole.cut.operations.push_back(Operation::kGround);
  for (const Operand& operand : operands) {
    CheckSolid(operand.solid);
    whole.cut.operations.push_back(operand.operation);
    if (operand.operation == Operation::kAdd) bounds.extend(operand.solid.Bounds());
  }
  for (const Operand& operand : operands) {
    if (operand.operation == Operation::kIntersect) bounds.clamp(operand.solid.Bounds());
  }
  if (excavation) bounds.max().z() = std::min(bounds.max().z(), 0.0F);
  if (!(bounds.sizes().minCoeff() > 0))
    Fail("{}", excavation ? "the excavation does not reach below the ground" : "the cut leaves nothing");

  std::uint32_t next = 0;
  if (excavation) AppendOperand(GroundAround(bounds), next++, whole);
  for (const Operand& operand : operands) AppendOperand(operand.solid, next++, whole);
  return whole;
}

}  // namespace gnomon::render
