#pragma once

#include <span>
#include <vector>

#include "simulation/demo/materials.h"

namespace gnomon::demo {

/// The grey card lies flat on the ground, clear of the walkers.
inline constexpr float kCardEast = 1.9F;
inline constexpr float kCardNorth = 4.45F;
inline constexpr float kCardHalfSideM = 0.3F;
inline constexpr float kCardAlbedo = 0.18F;

/// Faces are numbered: the ground, then six for each box.
inline constexpr int kGroundFace = 0;
inline constexpr int kNoFace = 255;

struct Face {
  Vec3 normal;
  int first_axis;  ///< The world axes that serve as its two coordinates.
  int second_axis;
  int box;  ///< -1 for the ground.

  Vec2 CoordinatesOf(const Vec3& point) const { return {point[first_axis], point[second_axis]}; }
};

struct Hit {
  float distance = kNever;
  int face = kNoFace;
};

/// All that stands still: a paved square, open to the south, east and west, with a street leading north.
class Street {
 public:
  /// The ground passes through the origin and rises to the north by `slope_deg`.
  Street(double slope_deg, bool has_grey_card);

  std::span<const Box> boxes() const { return boxes_; }
  std::span<const Face> faces() const { return faces_; }
  const Face& face(int index) const { return faces_[static_cast<size_t>(index)]; }

  Vec3 OnGround(const Vec2& east_north) const {
    return {east_north.x(), east_north.y(), rise_ * east_north.y()};
  }

  Hit Cast(const Ray& ray) const { return Cast(ray, all_boxes_); }
  /// Against the ground and the listed boxes only.
  Hit Cast(const Ray& ray, std::span<const int> boxes) const;

  /// The face by which a ray enters a box.
  int FaceEntered(int box, const Vec3& origin, const Eigen::Array3f& reciprocal_direction) const;

  /// The share of a light that no box hides.
  float Visibility(const Beam& beam, float blur_m) const { return Visibility(beam, blur_m, all_boxes_); }
  float Visibility(const Beam& beam, float blur_m, std::span<const int> boxes) const;

  /// Lists the boxes that may shade anything within `radius` of the origin of a ray to a light.
  void FindBoxesNear(const Ray& ray, float radius, std::vector<int>& boxes) const;

  /// The mean over a patch of `size` in the face's coordinates, when dry.
  Rgb AlbedoAt(int face, const Vec3& point, const Vec2& size) const;

  /// Whether weather changes the albedo there: on the ground, but for the grey card.
  bool IsPaving(int face, const Vec3& point) const;

 private:
  void Add(const Box& above_ground, const Material& material);

  float rise_;
  bool has_grey_card_;
  std::vector<Box> boxes_;
  std::vector<Material> materials_;
  std::vector<float> floor_heights_;
  std::vector<Face> faces_;
  std::vector<int> all_boxes_;
};

}  // namespace gnomon::demo
