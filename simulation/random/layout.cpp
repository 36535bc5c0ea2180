#include "simulation/random/layout.h"

#include "estimation/numbers.h"

namespace gnomon::simulation {
namespace {

using Point = Eigen::Vector3f;

Eigen::Isometry3f StandingAt(const Eigen::Vector2f& foot_m, float turn) {
  return Eigen::Translation3f(foot_m.x(), foot_m.y(), 0) * Eigen::AngleAxisf(turn, Point::UnitZ());
}

}  // namespace

Layout::Layout(Dice& dice, const LayoutOptions& options)
    : options_(options),
      intrinsics_{options.focal_px, options.focal_px, (options.size.width - 1) / 2.0,
                  (options.size.height - 1) / 2.0},
      camera_(intrinsics_, std::nullopt, LevelGroundUnder(options.pose)),
      course_(dice.Chance(0.5F) ? kPi / 2 + dice.Normal(0.4F) : dice.Uniform(0, kPi)),
      ground_(dice, GroundAt(0.5F, 0.65F), ExtentAt(GroundAt(0.5F, 0.65F)), course_),
      sky_(dice, options.sun) {
  if (options.house_front > 0) {
    const float away = kPi / 2 + dice.Normal(0.45F);
    AddBuilding(dice, GroundAt(0.5F, options.house_front), away, dice.LogUniform(2, 8));
  }
  for (int i = dice.Whole(-2, 3); i > 0; --i) {
    const Eigen::Vector2f corner_m = RandomGround(dice, 0, 0.35F);
    const float away = kPi / 2 + dice.Normal(0.5F);
    AddBuilding(dice, corner_m, away, dice.LogUniform(1, 15));
  }
  for (int i = dice.Whole(-3, 2); i > 0; --i) {
    const Eigen::Vector2f foot_m = RandomGround(dice, 0, 0.5F);
    AddTree(dice, foot_m, dice.LogUniform(1.5F, 8));
  }
  if (dice.Chance(0.35F)) {  // Something, perhaps out of view, whose shadow falls into it.
    const float height_m = dice.Uniform(5, 12);
    const Eigen::Vector2f foot_m =
        RandomGround(dice, 0, 1) + options.sun.head<2>() / options.sun.z() * height_m;
    const bool hides_view = std::abs(foot_m.x()) < 5 + ExtentAt(foot_m) / 2 && foot_m.y() > -5;
    if (hides_view || dice.Chance(0.5F)) {
      AddTree(dice, foot_m, height_m);
    } else {
      AddBuilding(dice, foot_m, std::atan2(foot_m.y(), foot_m.x() * 5), height_m);
    }
  }
  for (int i = dice.Whole(-1, 6); i > 0; --i) AddFurniture(dice);
}

Eigen::Vector2f Layout::GroundAt(float across, float down) const {
  constexpr float kFarthestOverNearest = 4;
  const cv::Size2f size = options_.size;
  const cv::Point2f pixel(across * size.width, down * size.height);
  const float nearest_px = camera_.GroundDisparity({size.width / 2, size.height});
  return camera_.PointAt(pixel, std::max(camera_.GroundDisparity(pixel), nearest_px / kFarthestOverNearest))
      .head<2>();
}

Eigen::Vector2f Layout::RandomGround(Dice& dice, float top, float bottom) const {
  const float across = dice.Uniform(0, 1);
  return GroundAt(across, dice.Uniform(top, bottom));
}

float Layout::ExtentAt(const Eigen::Vector2f& place_m) const {
  return std::hypot(place_m.y(), camera_.eye().z()) * ToFloat(options_.size.width) / options_.focal_px;
}

void Layout::AddBuilding(Dice& dice, const Eigen::Vector2f& corner_m, float away, float height_m) {
  structures_.world_from_object = StandingAt(corner_m, away);
  const float half_width_m = dice.LogUniform(1.5F, 12);
  const Rgb tint = dice.Tint(0.2F) * Rgb(1.1F, 1, 0.88F);
  structures_.AddBox({Point(0, -half_width_m, 0), Point(8, half_width_m, height_m)},
                     {.albedo = tint * dice.LogUniform(0.08F, 0.55F),
                      .pattern = dice.LogUniform(0.15F, 2),
                      .pattern_size_m = dice.LogUniform(0.2F, 1.5F)});
}

void Layout::AddTree(Dice& dice, const Eigen::Vector2f& foot_m, float height_m) {
  structures_.world_from_object = StandingAt(foot_m, 0);
  structures_.AddLimb(Point::Zero(), {0, 0, height_m}, height_m / 35, height_m / 60,
                      {Rgb(0.1F, 0.08F, 0.06F)});
  crowns_.push_back({{foot_m.x(), foot_m.y(), height_m}, height_m * dice.Uniform(0.25F, 0.5F), dice.Bits()});
}

void Layout::AddFurniture(Dice& dice) {
  if (dice.Chance(0.25F)) return RandomMover(dice).AddTo(structures_, 0);
  structures_.world_from_object = StandingAt(RandomGround(dice, 0, 1), course_);
  const Finish finish{.albedo = RandomColour(dice), .pattern = 0.5F};
  if (dice.Chance(0.5F)) {
    const float radius_m = dice.LogUniform(0.03F, 0.12F);
    structures_.AddLimb(Point::Zero(), {0, 0, dice.LogUniform(0.8F, 7)}, radius_m, radius_m, finish);
  } else {
    const Point corner{dice.LogUniform(0.2F, 6), dice.LogUniform(0.1F, 0.4F), dice.LogUniform(0.12F, 1.2F)};
    structures_.AddBox({Point(-corner.x(), -corner.y(), 0), corner}, finish);
  }
}

Mover Layout::RandomMover(Dice& dice) const {
  const bool is_vehicle = dice.Chance(options_.vehicle_share);
  const bool is_rare = dice.Chance(is_vehicle ? 0.15F : 0.08F);
  Mover mover{
      .kind = is_vehicle ? (is_rare ? MoverKind::kLorry : MoverKind::kCar)
                         : (is_rare ? MoverKind::kCyclist : MoverKind::kPerson),
      .seed = dice.Bits(),
      .place_m = RandomGround(dice, std::max(0.15F, options_.house_front + 0.03F), options_.lowest_mover),
      .course = dice.Chance(is_vehicle ? 0.85F : 0.4F) ? course_ + kPi * ToFloat(dice.Whole(0, 1))
                                                       : dice.Uniform(0, 2 * kPi),
      .speed_m_per_s = dice.Uniform(1, 1.6F) * (is_vehicle ? 5.0F
                                                : is_rare  ? 3.0F
                                                           : 1.0F)};
  mover.path_m = 1.5F * ExtentAt(mover.place_m) + (is_vehicle ? 25.0F : 0.0F);
  return mover;
}

std::vector<Mover> Layout::RandomTraffic(Dice& dice, int count) const {
  constexpr std::array kRoomM = {0.3F, 0.7F, 1.7F, 2.8F};  // For each MoverKind.
  std::vector<Mover> movers;
  for (int i = 0; i < count; ++i) {
    const Mover mover = RandomMover(dice);
    const auto collides = [&](const Mover& other) {
      return (other.place_m - mover.place_m).norm() <
             kRoomM[static_cast<size_t>(mover.kind)] + kRoomM[static_cast<size_t>(other.kind)];
    };
    if (std::ranges::none_of(movers, collides)) movers.push_back(mover);
  }
  return movers;
}

Mesh Layout::Foliage(float time_s) const {
  constexpr int kLeafClumps = 350;
  Mesh mesh;
  for (const Crown& crown : crowns_) {
    Dice dice(crown.seed);
    const auto scatter = [&](float deviation_m) {
      return Point{dice.Normal(deviation_m), dice.Normal(deviation_m), dice.Normal(deviation_m)};
    };
    const Rgb green = dice.Tint(0.3F) * Rgb(0.06F, 0.1F, 0.025F);
    const float wind_m = crown.radius_m * dice.LogUniform(0.003F, 0.06F);
    for (int i = 0; i < kLeafClumps; ++i) {
      const Point offset = scatter(1).normalized();
      const float phase = 2 * time_s + 3 * offset.sum();
      const Point centre = crown.centre + crown.radius_m * dice.Uniform(0.5F, 1) * offset +
                           wind_m * Point(std::sin(phase), std::sin(1.3F * phase), 0.4F * std::cos(phase));
      const float size_m = crown.radius_m / 11;
      const Finish leaf{green * dice.LogUniform(0.4F, 1.6F)};
      mesh.AddTriangle({centre + scatter(size_m), centre + scatter(size_m), centre + scatter(size_m)}, leaf);
    }
  }
  return mesh;
}

}  // namespace gnomon::simulation
