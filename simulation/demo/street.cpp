#include "simulation/demo/street.h"

namespace gnomon::demo {
namespace {

/// What stands on the ground reaches this far into it, so that no light passes underneath on a slope.
constexpr float kFoundationM = 8;

}  // namespace

Street::Street(double slope_deg, bool has_grey_card)
    : rise_(static_cast<float>(std::tan(Radians(slope_deg)))), has_grey_card_(has_grey_card) {
  faces_.push_back({Vec3(0, -rise_, 1).normalized(), 0, 1, -1});

  using enum Material::Pattern;
  // The west side of the street, its east side, and its far end.
  Add({{-22.5F, 20, 0}, {-10, 32, 9.3F}}, {kShop, {0.5F, 0.42F, 0.27F}});
  Add({{-10, 19, 0}, {-2.5F, 30, 6.2F}}, {kShop, {0.36F, 0.15F, 0.1F}});
  Add({{-10.2F, 18.7F, 6.15F}, {-2.2F, 30.2F, 6.45F}}, {kStone, {0.45F, 0.43F, 0.4F}});
  Add({{-14, 30, 0}, {-3, 47.5F, 9.3F}}, {kHouse, {0.5F, 0.48F, 0.43F}});
  Add({{7.5F, 20, 0}, {20, 32.5F, 6.2F}}, {kShop, {0.52F, 0.38F, 0.17F}});
  Add({{7.2F, 19.7F, 6.15F}, {20.2F, 32.7F, 6.45F}}, {kStone, {0.3F, 0.14F, 0.1F}});
  Add({{8, 32.5F, 0}, {20, 50, 9.3F}}, {kHouse, {0.27F, 0.34F, 0.4F}});
  Add({{-10, 62, 0}, {17.5F, 72, 9.3F}}, {kShop, {0.45F, 0.3F, 0.22F}});
  // A kiosk with its roof.
  Add({{5.2F, 12.4F, 0}, {7.6F, 14.4F, 2.35F}}, {kPlanks, {0.08F, 0.22F, 0.2F}});
  Add({{4.85F, 12, 2.3F}, {7.95F, 14.75F, 2.45F}}, {kStone, {0.5F, 0.48F, 0.44F}});
  // A planter with its hedge, a stone seat and two crates.
  Add({{-5, 13, 0}, {-1.8F, 14, 0.45F}}, {kStone, {0.38F, 0.37F, 0.35F}});
  Add({{-4.9F, 13.1F, 0.4F}, {-1.9F, 13.9F, 1.15F}}, {kHedge, {0.06F, 0.13F, 0.035F}});
  Add({{2.2F, 12.2F, 0}, {4, 12.75F, 0.48F}}, {kStone, {0.42F, 0.4F, 0.36F}});
  Add({{-2.3F, 6.3F, 0}, {-1.6F, 7, 0.7F}}, {kPlanks, {0.36F, 0.22F, 0.11F}});
  Add({{3.7F, 6.3F, 0}, {4.45F, 7.05F, 0.98F}}, {kPlanks, {0.33F, 0.2F, 0.1F}});
  // A signpost.
  Add({{-0.7F, 15.5F, 0}, {-0.58F, 15.62F, 3.2F}}, {kStone, {0.06F, 0.065F, 0.07F}});
  Add({{-1.05F, 15.44F, 2.5F}, {-0.23F, 15.52F, 3.1F}}, {kPlanks, {0.07F, 0.15F, 0.4F}});
}

void Street::Add(const Box& above_ground, const Material& material) {
  const float floor = OnGround(above_ground.low.head<2>()).z();
  Box box = above_ground;
  box.low.z() += floor - (above_ground.low.z() == 0 ? kFoundationM : 0);
  box.high.z() += floor;

  const int index = static_cast<int>(boxes_.size());
  boxes_.push_back(box);
  materials_.push_back(material);
  floor_heights_.push_back(floor);
  all_boxes_.push_back(index);
  for (int axis = 0; axis < 3; ++axis) {
    for (const float sign : {-1.0F, 1.0F}) {
      faces_.push_back({sign * Vec3::Unit(axis), axis == 0 ? 1 : 0, axis == 2 ? 1 : 2, index});
    }
  }
}

Hit Street::Cast(const Ray& ray, std::span<const int> boxes) const {
  Hit hit;
  const Vec3& up = face(kGroundFace).normal;
  if (const float descent = -ray.direction.dot(up); descent > 1e-5F)
    hit = {ray.origin.dot(up) / descent, kGroundFace};

  const Eigen::Array3f reciprocal = Reciprocal(ray.direction);
  int nearest = -1;
  for (const int box : boxes) {
    const float distance = EntryDistance(ray.origin, reciprocal, boxes_[static_cast<size_t>(box)]);
    if (distance < hit.distance) {
      hit.distance = distance;
      nearest = box;
    }
  }
  if (nearest >= 0) hit.face = FaceEntered(nearest, ray.origin, reciprocal);
  return hit;
}

int Street::FaceEntered(int box, const Vec3& origin, const Eigen::Array3f& reciprocal_direction) const {
  const auto& [low, high] = boxes_[static_cast<size_t>(box)];
  int axis = 0;
  ((low - origin).array() * reciprocal_direction)
      .min((high - origin).array() * reciprocal_direction)
      .maxCoeff(&axis);
  return 1 + 6 * box + 2 * axis + (reciprocal_direction[axis] < 0 ? 1 : 0);
}

float Street::Visibility(const Beam& beam, float blur_m, std::span<const int> boxes) const {
  // Shares are added, not multiplied, so that no light leaks between two houses that touch.
  float visible = 1;
  for (const int box : boxes) {
    visible -= ShareHidden(beam, boxes_[static_cast<size_t>(box)], blur_m);
    if (visible <= 0) return 0;
  }
  return visible;
}

void Street::FindBoxesNear(const Ray& ray, float radius, std::vector<int>& boxes) const {
  constexpr float kWidestPenumbraM = 0.3F;
  const Eigen::Array3f reciprocal = Reciprocal(ray.direction);
  boxes.clear();
  for (const int box : all_boxes_) {
    const Box reach = boxes_[static_cast<size_t>(box)].GrownBy(radius + kWidestPenumbraM);
    if (EntryDistance(ray.origin, reciprocal, reach) != kNever) boxes.push_back(box);
  }
}

Rgb Street::AlbedoAt(int face_index, const Vec3& point, const Vec2& size) const {
  const Face& on = face(face_index);
  Vec2 at = on.CoordinatesOf(point);
  if (face_index == kGroundFace) {
    if (!IsPaving(face_index, point)) return Rgb::Constant(kCardAlbedo);
    return Albedo({Material::Pattern::kPaving, {0.335F, 0.315F, 0.29F}}, at, size);
  }
  const auto box = static_cast<size_t>(on.box);
  if (on.second_axis == 2) at.y() -= floor_heights_[box];
  return Albedo(materials_[box], at, size);
}

bool Street::IsPaving(int face_index, const Vec3& point) const {
  const bool on_card = has_grey_card_ &&
                       (point.head<2>() - Vec2(kCardEast, kCardNorth)).cwiseAbs().maxCoeff() < kCardHalfSideM;
  return face_index == kGroundFace && !on_card;
}

}  // namespace gnomon::demo
