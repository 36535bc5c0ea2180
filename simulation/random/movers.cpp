#include "simulation/random/movers.h"

// Bodies face along x, with z up, and stand on the origin. Lengths are in metres.

namespace gnomon::simulation {
namespace {

using Point = Eigen::Vector3f;
using Box = Eigen::AlignedBox3f;

const Finish kTyre{Rgb::Constant(0.02F)};

Finish Cloth(Dice& dice) {
  return {.albedo = RandomColour(dice),
          .pattern = dice.LogUniform(0.1F, 1.5F),
          .pattern_size_m = dice.LogUniform(0.06F, 0.4F)};
}

Finish Paint(Dice& dice) {
  return {.albedo = RandomColour(dice),
          .gloss = dice.Uniform(0.3F, 1.6F),
          .pattern = dice.LogUniform(0.03F, 0.5F),
          .pattern_size_m = dice.LogUniform(0.2F, 1)};
}

Finish Glass(Dice& dice) {
  return {.albedo = dice.LogUniform(0.006F, 0.06F) * dice.Tint(0.15F),
          .gloss = dice.Uniform(0.6F, 2),
          .pattern = 1,
          .pattern_size_m = 0.4F};
}

void AddPerson(Dice& dice, float walked_m, Mesh& mesh) {
  const float tall = dice.Uniform(0.82F, 1.1F);
  const float stout = tall * dice.Uniform(0.85F, 1.3F);
  const float swing = std::sin(4.4F * walked_m + dice.Uniform(0, 2 * kPi));
  const Finish skin{Rgb(0.5F, 0.3F, 0.22F) * dice.LogUniform(0.2F, 1.2F)};
  const Finish top = Cloth(dice);
  const Finish trousers = dice.Chance(0.2F) ? top : Cloth(dice);
  const Finish shoes = Cloth(dice);
  const bool summer = dice.Chance(0.3F);
  const Eigen::AngleAxisf stoop(dice.Chance(0.12F) ? dice.Uniform(0.2F, 1.3F) : 0, Point::UnitY());
  const auto posed = [&](const Point& point) -> Point {
    const Point hip(0, 0, 0.95F);
    return tall * (point.z() > hip.z() ? hip + stoop * (point - hip) : point);
  };
  const auto limb = [&](const Point& from, const Point& to, float thick, float thin, const Finish& finish) {
    mesh.AddLimb(posed(from), posed(to), stout * thick, stout * thin, finish);
  };
  const float hem = dice.Chance(0.25F) ? dice.Uniform(0.55F, 0.8F) : 0.98F;
  for (const float side : {-1.0F, 1.0F}) {
    const float step = 0.33F * side * swing;
    const Point knee(0.6F * step + 0.05F, 0.09F * side, 0.5F);
    const Point ankle(step, 0.09F * side, 0.08F + 0.3F * std::max(0.0F, -step));
    const Point elbow(-0.4F * step, 0.25F * side, 1.12F);
    limb({0, 0.09F * side, 0.92F}, knee, 0.09F, 0.065F, trousers);
    limb(knee, ankle, 0.065F, 0.045F, summer && hem < 0.9F ? skin : trousers);
    limb(ankle - Point(0.03F, 0, 0.04F), ankle + Point(0.13F, 0, -0.04F), 0.045F, 0.04F, shoes);
    limb({0, 0.06F * side, hem}, {0, 0.08F * side, 1.36F}, 0.125F, 0.12F, top);
    limb({0, 0.2F * side, 1.41F}, elbow, 0.055F, 0.048F, top);
    limb(elbow, {0.08F - 0.8F * step, 0.25F * side, 0.86F}, 0.045F, 0.035F, summer ? skin : top);
  }
  limb({0.01F, 0, 1.57F}, {0.02F, 0, 1.63F}, 0.07F, 0.085F, skin);
  limb({-0.04F, 0, dice.Uniform(1.45F, 1.65F)}, {-0.01F, 0, 1.66F}, 0.08F, 0.09F,
       {Rgb(1, 0.75F, 0.55F) * dice.LogUniform(0.01F, 0.25F)});
  if (dice.Chance(0.35F)) {
    const Point bag = dice.Chance(0.5F) ? Point(-0.2F, 0, 1.1F) : Point(0, 0.32F, dice.Uniform(0.4F, 0.9F));
    limb(bag, bag + Point(0, 0, 0.18F), 0.13F, 0.11F, Cloth(dice));
  }
  if (dice.Chance(0.12F)) {  // A suitcase, a pram or a dog.
    const Point from{dice.Normal(0.5F), dice.Normal(0.4F), dice.Uniform(0.15F, 0.4F)};
    const Point along{dice.Uniform(0.1F, 0.5F), 0, dice.Uniform(0, 0.4F)};
    limb(from, from + along, from.z() - 0.05F, 0.15F, Cloth(dice));
  }
}

void AddWheel(const Point& foot, float radius_m, float width_m, Mesh& mesh) {
  const Eigen::Isometry3f world_from_body = mesh.world_from_object;
  mesh.world_from_object =
      world_from_body * Eigen::Translation3f(foot) * Eigen::AngleAxisf(kPi / 2, Point::UnitZ());
  mesh.AddLoft(std::array{Section{-width_m / 2, radius_m, 0, 2 * radius_m},
                          Section{width_m / 2, radius_m, 0, 2 * radius_m}},
               1, kTyre);
  const float rim_m = 0.55F * width_m;
  mesh.AddLoft(std::array{Section{-rim_m, 0.6F * radius_m, 0.4F * radius_m, 1.6F * radius_m},
                          Section{rim_m, 0.6F * radius_m, 0.4F * radius_m, 1.6F * radius_m}},
               1, {Rgb::Constant(0.22F)});
  mesh.world_from_object = world_from_body;
}

void AddCyclist(Dice& dice, Mesh& mesh) {
  const float bulk_m = dice.LogUniform(0.03F, 0.2F);
  for (const float x : {-0.6F, 0.6F}) AddWheel({x, 0, 0}, 0.3F, bulk_m / 1.5F, mesh);
  mesh.AddLimb({-0.6F, 0, 0.6F}, {0.5F, 0, 0.75F}, bulk_m, bulk_m, Paint(dice));
  mesh.world_from_object.translate(Point(0, 0, 0.12F));
  AddPerson(dice, 0, mesh);
}

/// Wheels, the chassis between them, lamps and number plates.
void AddRunningGear(Dice& dice, float half_length, float half_width, float wheel_m, Mesh& mesh) {
  const float clearance_m = wheel_m * dice.Uniform(0.5F, 0.8F);
  mesh.AddBox(Box(Point(-0.93F * half_length, -0.85F * half_width, clearance_m),
                  Point(0.93F * half_length, 0.85F * half_width, 1.5F * wheel_m)),
              kTyre);
  for (const float end : {-1.0F, 1.0F}) {
    const auto fitting = [&](float y, float z, float half_y, float half_z, const Finish& finish) {
      const Point centre(end * (half_length - 0.04F), y, z);
      mesh.AddBox(Box(centre - Point(0.06F, half_y, half_z), centre + Point(0.06F, half_y, half_z)), finish);
    };
    fitting(0, 1.4F * wheel_m, 0.24F, 0.055F, {Rgb::Constant(0.7F)});
    if (end > 0) fitting(0, 1.9F * wheel_m, 0.45F * half_width, dice.Uniform(0.03F, 0.14F), kTyre);
    for (const float side : {-1.0F, 1.0F}) {
      AddWheel({0.62F * end * half_length, side * (half_width - 0.11F), 0}, wheel_m, 0.23F, mesh);
      fitting(0.65F * side * half_width, 2.1F * wheel_m, 0.14F, 0.06F,
              {.albedo = end > 0 ? Rgb(0.6F, 0.6F, 0.55F) : Rgb(0.3F, 0.015F, 0.01F), .gloss = 1, .lamp = 8});
    }
  }
}

void AddCar(Dice& dice, Mesh& mesh) {
  const float length = dice.Uniform(1.8F, 2.6F);  // Half of it, as is the width.
  const float width = dice.Uniform(0.82F, 1);
  const float waist = dice.Uniform(0.8F, 1.15F);
  const float roof = waist + dice.Uniform(0.42F, 0.45F + 1.5F * (waist - 0.8F));
  const float sill = dice.Uniform(0.18F, 0.34F);
  const Finish paint = Paint(dice);
  mesh.AddLoft(std::array{Section{-length, 0.8F * width, sill + 0.15F, waist - 0.1F},
                          Section{-0.88F * length, width, sill + 0.04F, waist},
                          Section{0.45F * length, width, sill, waist},
                          Section{0.86F * length, 0.97F * width, sill, waist - 0.12F},
                          Section{length, 0.75F * width, sill + 0.05F, waist - 0.25F}},
               dice.Uniform(0.3F, 0.55F), paint);
  const float tail = dice.Chance(0.45F) ? -0.68F * length : -0.96F * length;
  const float back = tail + dice.Uniform(0.15F, 0.7F);
  const float front = length * dice.Uniform(0.05F, 0.3F);
  const float low = waist - 0.3F;
  mesh.AddLoft(std::array{Section{tail, 0.85F * width, low, waist}, Section{back, 0.86F * width, low, roof},
                          Section{front, 0.86F * width, low, roof},
                          Section{front + 0.75F, 0.88F * width, low, waist - 0.04F}},
               0.4F, Glass(dice));
  const float eaves = dice.Chance(0.15F) ? low : roof - 0.12F;  // A van has no side windows.
  mesh.AddLoft(std::array{Section{back - 0.03F, 0.8F * width, eaves, roof + 0.02F},
                          Section{front, 0.8F * width, eaves, roof + 0.02F}},
               0.3F, paint);
  for (const float x : {back, (back + front) / 2})
    mesh.AddLoft(std::array{Section{x - 0.07F, 0.88F * width, low, roof},
                            Section{x + 0.07F, 0.88F * width, low, roof}},
                 0.4F, paint);
  AddRunningGear(dice, length, width, 0.33F * waist, mesh);
}

void AddLorry(Dice& dice, Mesh& mesh) {
  const float length = dice.Uniform(2.8F, 6.5F);
  const float width = dice.Uniform(1.05F, 1.27F);
  const float top = dice.Chance(0.15F) ? 1.3F : dice.Uniform(2.5F, 4);
  const bool is_bus = dice.Chance(0.35F);
  Finish sides = Paint(dice);
  sides.pattern = dice.LogUniform(0.1F, 2);
  const float cab = is_bus ? -length : length - 2;
  const float cab_top = is_bus ? std::max(top, 3.0F) : 2.7F;
  if (!is_bus) mesh.AddBox(Box(Point(-length, -width, 1), Point(cab - 0.1F, width, top)), sides);
  mesh.AddLoft(std::array{Section{cab, width, 0.35F, cab_top}, Section{length - 0.3F, width, 0.35F, cab_top},
                          Section{length, 0.92F * width, 0.4F, cab_top - 0.15F}},
               0.2F, is_bus ? sides : Paint(dice));
  mesh.AddBox(Box(Point(cab + 0.6F, -width, 1.5F), Point(length + 0.02F, width, 2.3F)), Glass(dice));
  AddRunningGear(dice, length, width, 0.48F, mesh);
}

}  // namespace

Rgb RandomColour(Dice& dice) {
  const float kind = dice.Uniform(0, 1);
  const float lightness = kind < 0.35F   ? dice.LogUniform(0.008F, 0.06F)
                          : kind < 0.55F ? dice.Uniform(0.45F, 0.85F)
                                         : dice.LogUniform(0.04F, 0.5F);
  const Rgb tint = dice.Tint(kind > 0.75F ? 1.1F : 0.1F);
  return lightness * tint / tint.maxCoeff();
}

Eigen::Isometry3f Mover::WorldFromBody(float time_s) const {
  return Eigen::Translation3f(place_m.x(), place_m.y(), 0) * Eigen::AngleAxisf(course, Point::UnitZ()) *
         Eigen::Translation3f(std::remainder(speed_m_per_s * time_s, path_m), 0, 0);
}

void Mover::AddTo(Mesh& mesh, float time_s) const {
  Dice dice(seed);
  mesh.world_from_object = WorldFromBody(time_s);
  switch (kind) {
    case MoverKind::kPerson:
      return AddPerson(dice, speed_m_per_s * time_s, mesh);
    case MoverKind::kCyclist:
      return AddCyclist(dice, mesh);
    case MoverKind::kCar:
      return AddCar(dice, mesh);
    case MoverKind::kLorry:
      return AddLorry(dice, mesh);
  }
}

}  // namespace gnomon::simulation
