#pragma once

#include "render/model/model.h"

namespace gnomon::render {

/// The shadowing plane under a model. Its texels grow with distance as the shadows soften, so that it can
/// reach far enough for them to vanish.
struct GroundShadowingPlane {
  static constexpr int kSide = 128;

  Eigen::Array2f centre = Eigen::Array2f::Zero();
  Eigen::Array2f reach = Eigen::Array2f::Ones();  ///< From the centre to the edge, east and north.
  Eigen::Array2f knee = Eigen::Array2f::Ones();   ///< At this distance texels are four times the finest.

  static GroundShadowingPlane Under(const Eigen::AlignedBox3f& bounds);

  /// The middle of a texel. ground_plane.glsl holds the inverse.
  Eigen::Vector3f PointAt(int column, int row) const;
};

/// A shadowing plane on a large face of a part's hull.
struct ObjectPlane {
  Eigen::Vector3f origin;  ///< The middle of its first texel.
  Eigen::Vector3f across;  ///< From one texel to the next.
  Eigen::Vector3f down;
  Eigen::Vector3f normal;
  std::array<int, 2> corner{};  ///< Column and row in the atlas.
  std::array<int, 2> size{};
};

/// Where a vertex finds its ambient light.
struct AtlasPoint {
  Eigen::Vector2f texel = Eigen::Vector2f::Zero();  ///< Texel centres are at halves.
  float plane = -1;  ///< The index of its plane, or -1 if the texel is the vertex's own.
};

/// Every place on a model where light is gathered, as the texels of one picture: the planes first, then the
/// vertices that no plane fits.
struct Atlas {
  int width = 0;
  int rows_a_side = 0;
  int sides = 1;  ///< 2 if the rows are repeated for the back of every surface.
  std::vector<ObjectPlane> planes;
  std::vector<AtlasPoint> points;  ///< One for each vertex.

  cv::Size size() const { return {width, rows_a_side * sides}; }
};

/// Fits planes to the model, and gives a vertex that lies on several of them one copy for each.
Atlas LayOutAtlas(Model& model, bool two_sided);

/// What each texel of an atlas stands for. Unused texels have a zero normal.
struct Receivers {
  cv::Mat3f positions;
  cv::Mat3f normals;
};

Receivers ReceiversOf(const Model& model, const Atlas& atlas);

}  // namespace gnomon::render
