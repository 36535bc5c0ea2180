#pragma once

#include <Eigen/Geometry>
#include <array>
#include <cstdint>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <vector>

#include "estimation/daylight/light.h"

namespace gnomon::render {

/// A metallic-roughness material, as in glTF. Each texture is RGBA with its top row first, or empty.
struct Material {
  enum class Alpha { kOpaque, kMasked, kBlended };

  Rgb colour = Rgb::Constant(0.5F);  ///< Linear.
  float opacity = 1;
  Alpha alpha = Alpha::kOpaque;
  float alpha_cutoff = 0.5F;  ///< A masked surface is absent where its opacity is lower.
  float metallic = 0;
  float roughness = 1;
  float gloss = 0;             ///< 1 gives a non-metal its usual 4 % reflection; 0 is perfectly matte.
  Rgb emission = Rgb::Zero();  ///< Radiance; 1 is a full-scale pixel.

  cv::Mat4b colour_texture = {};    ///< sRGB, with opacity.
  cv::Mat4b surface_texture = {};   ///< Roughness in green, metal in blue.
  cv::Mat4b normal_texture = {};    ///< In tangent space, green up.
  cv::Mat4b emission_texture = {};  ///< sRGB.

  /// Linear colour and the share of light that is stopped, at texture coordinates `uv`.
  Eigen::Array4f ColourAt(const Eigen::Vector2f& uv, const Eigen::Array4f& vertex_colour) const;
};

struct Vertex {
  Eigen::Vector3f position = Eigen::Vector3f::Zero();  ///< East, north, up, in metres.
  Eigen::Vector3f normal = Eigen::Vector3f::UnitZ();
  Eigen::Vector2f uv = Eigen::Vector2f::Zero();  ///< From the texture's top left.
  std::array<float, 4> colour{1, 1, 1, 1};       ///< Linear RGBA; multiplies the material's.
  std::uint32_t source = 0;                      ///< Which of the animation's points it follows.
};

/// Counter-clockwise, seen from outside.
using Triangle = std::array<std::uint32_t, 3>;

/// A run of triangles with one material.
struct Batch {
  std::uint32_t first = 0;
  std::uint32_t count = 0;
  std::uint32_t material = 0;
  std::uint32_t operand = 0;  ///< Which solid of a cut it belongs to.
};

enum class Operation : std::uint32_t { kAdd, kSubtract, kIntersect, kGround };

/// Constructive solid geometry. The solid is what lies in any added operand, in no subtracted one, and in all
/// intersected ones. If the first operand is the ground, the model is that ground less the solid. The
/// triangles of every operand face as they would on the result.
struct Cut {
  std::vector<Operation> operations;  ///< One for each operand; none for a plain model.
  Eigen::AlignedBox3f bounds;         ///< Of the result's surface.

  bool empty() const { return operations.empty(); }
  bool IsExcavation() const { return !empty() && operations[0] == Operation::kGround; }
};

class Animation;

struct Model {
  std::vector<Vertex> vertices;
  std::vector<Triangle> triangles;
  std::vector<Batch> batches;  ///< In order; together they hold every triangle.
  std::vector<Material> materials;
  Cut cut = {};
  std::shared_ptr<const Animation> animation = {};
  Eigen::Affine3f model_from_animation = Eigen::Affine3f::Identity();

  Eigen::AlignedBox3f Bounds() const;

  /// Of a closed model; negative if it is inside out.
  double Volume() const;
  Eigen::Vector3f Centroid(const Triangle& triangle) const;

  /// The triangle's outward normal times its area.
  Eigen::Vector3f AreaVector(const Triangle& triangle) const;

  /// Colour and opacity at the point of a triangle where its second and third corners weigh `u` and `v`.
  Eigen::Array4f ColourAt(std::uint32_t triangle, float u, float v) const;
};

/// The surface that a profile of (radius, height) points sweeps about the vertical, from the bottom up. It is
/// closed if the profile starts and ends at radius 0. Bends of more than 35° stay sharp.
Model Lathe(const std::vector<Eigen::Vector2f>& profile, int sides, const Material& material);

/// The model that is shown when the user names none: a chess pawn, 1.2 m tall.
Model BuiltInPawn();

}  // namespace gnomon::render
