#pragma once

#include <span>

#include "render/model/model.h"

namespace gnomon::render {

/// A shape that needs no file. The middle of its base is at the origin.
struct Primitive {
  enum class Kind { kBox, kPlane, kCylinder, kSphere };  ///< A plane is upright, and faces south.

  Kind kind = Kind::kBox;
  Eigen::Vector3f size = Eigen::Vector3f::Ones();  ///< East, north and up, in metres.

  bool operator==(const Primitive&) const = default;
};

Model ModelOf(const Primitive& shape, const Material& material);

void Transform(const Eigen::Affine3f& transform, Model& model);

/// With the first one, and the ground of an excavation.
inline constexpr std::size_t kMostOperands = 8;

struct Operand {
  Model solid;
  Operation operation;
};

/// One model with a `Cut`. For an `excavation`, it is the hole that the result leaves in the ground below
/// z = 0. Throws unless every solid is closed, opaque and still.
Model Combine(std::span<const Operand> operands, bool excavation);

/// Whether the triangles of a cut's operand face into it.
bool FacesInwards(const Cut& cut, std::size_t operand);

}  // namespace gnomon::render
