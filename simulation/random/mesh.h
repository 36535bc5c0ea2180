#pragma once

#include <Eigen/Geometry>
#include <functional>
#include <span>
#include <vector>

#include "estimation/daylight/light.h"

namespace gnomon::simulation {

/// The finish of a surface.
struct Finish {
  Rgb albedo = Rgb::Constant(0.3F);
  float gloss = 0;    ///< 0 is matte, and 1 has the Fresnel reflection of clear varnish.
  float pattern = 0;  ///< The most by which blocks of it differ, in the logarithm of albedo.
  float pattern_size_m = 0.2F;
  float lamp = 0;  ///< Radiance when the lamps are on, over the albedo.

  Rgb AlbedoAt(const Eigen::Vector3f& point_in_object) const;
};

/// A cut across a solid that runs along x: a rectangle with round corners.
struct Section {
  float x;
  float half_width;
  float bottom;
  float top;
};

/// Triangles in the world, built from solids that are given in the frame of `world_from_object`.
struct Mesh {
  struct Triangle {
    std::array<std::uint32_t, 3> corners;
    std::uint32_t finish;
  };

  Eigen::Isometry3f world_from_object = Eigen::Isometry3f::Identity();
  std::vector<Eigen::Vector3f> points;
  std::vector<Eigen::Vector3f> points_in_object;  ///< For patterns, which move with their object.
  std::vector<Eigen::Vector3f> normals;
  std::vector<Triangle> triangles;
  std::vector<Finish> finishes;

  void AddTriangle(const std::array<Eigen::Vector3f, 3>& corners, const Finish& finish);
  void AddBox(const Eigen::AlignedBox3f& box, const Finish& finish);
  /// A cone with round ends.
  void AddLimb(const Eigen::Vector3f& from, const Eigen::Vector3f& to, float from_radius_m, float to_radius_m,
               const Finish& finish);
  /// A closed solid through the sections. `roundness` is 1 for ellipses and near 0 for rectangles.
  void AddLoft(std::span<const Section> sections, float roundness, const Finish& finish);

 private:
  /// A tube of rings, with smooth normals.
  void AddTube(int rings, int sides, const std::function<Eigen::Vector3f(int ring, float turn)>& point_at,
               const Finish& finish);
  void AddPoint(const Eigen::Vector3f& point_in_object);
  void Join(const std::array<std::uint32_t, 3>& corners);
};

}  // namespace gnomon::simulation
