#include "simulation/demo/walkers.h"

namespace gnomon::demo {
namespace {

constexpr double kDoubleStepM = 1.45;
constexpr float kTurnRadiusM = 0.25F;

/// Out along a line and back beside it.
struct Round {
  Vec2 from;
  Vec2 to;
  float start;  ///< Share of the round that is done at time 0.
  float speed_m_per_s;
};

Round RoundOf(int index) {
  static const std::array<Round, 6> kRounds = {{{{-3.2F, 7.9F}, {5.6F, 7.9F}, 0.1F, 1.25F},
                                                {{5.2F, 9.3F}, {-4, 9.3F}, 0.08F, 1.1F},
                                                {{-3, 5.45F}, {4.6F, 5.45F}, 0.55F, 1.2F},
                                                {{-4.5F, 10.8F}, {6.5F, 10.8F}, 0.66F, 1.4F},
                                                {{0.9F, 12}, {1.6F, 25}, 0.93F, 1.3F},
                                                {{-6, 17}, {9, 17.4F}, 0.3F, 1.35F}}};
  if (index < std::ssize(kRounds)) return kRounds[static_cast<size_t>(index)];
  const float north = 6.2F + 3.4F * Hash(index, 11);
  const Vec2 middle(0.14F * north, north);
  const Vec2 half(0.62F * north, 0.3F * Hash(index, 12));
  return {middle - half, middle + half, 0.5F + 0.5F * Hash(index, 13), 1.25F + 0.25F * Hash(index, 14)};
}

struct Place {
  Vec2 position;
  Vec2 facing;
};

Place PlaceOn(const Round& round, double walked_m) {
  const float straight = (round.to - round.from).norm();
  const double half = straight + kPi * kTurnRadiusM;
  const double halves = walked_m / half + 2 * round.start;
  const auto along = static_cast<float>((halves - std::floor(halves)) * half);
  const bool returning = std::fmod(std::floor(halves), 2) != 0;

  const Vec2& start = returning ? round.to : round.from;
  const Vec2 ahead = ((returning ? round.from : round.to) - start) / straight;
  const Vec2 left(-ahead.y(), ahead.x());
  const float turn = std::max(along - straight, 0.0F) / kTurnRadiusM;
  return {start + std::min(along, straight) * ahead +
              kTurnRadiusM * (std::sin(turn) * ahead - std::cos(turn) * left),
          std::cos(turn) * ahead + std::sin(turn) * left};
}

std::array<Rgb, kBodyParts> ClothesOf(int index) {
  static const std::array<Rgb, 7> kCoats = {{{0.42F, 0.06F, 0.05F},
                                             {0.07F, 0.16F, 0.36F},
                                             {0.52F, 0.36F, 0.06F},
                                             {0.09F, 0.22F, 0.11F},
                                             {0.5F, 0.48F, 0.45F},
                                             {0.2F, 0.09F, 0.24F},
                                             {0.13F, 0.13F, 0.14F}}};
  static const std::array<Rgb, 3> kTrousers = {
      {{0.05F, 0.075F, 0.14F}, {0.25F, 0.2F, 0.13F}, {0.06F, 0.06F, 0.065F}}};
  const Rgb& coat = kCoats[static_cast<size_t>(index) % kCoats.size()];
  const Rgb& legs = kTrousers[static_cast<size_t>(index) % kTrousers.size()];
  const Rgb skin = Rgb(0.38F, 0.23F, 0.16F) * (1 + 0.4F * Hash(index, 21));
  const Rgb hair = Rgb(0.1F, 0.06F, 0.03F) * (1 + 0.7F * Hash(index, 22));
  return {legs, legs, coat * 0.85F, coat, legs, legs, coat * 0.85F, coat, skin, hair};
}

}  // namespace

Body BodyInStride(float stride) {
  const auto hanging = [](float forward_rad) {
    return Vec3(std::sin(forward_rad), 0, -std::cos(forward_rad));
  };
  Body body;
  size_t next = 0;
  for (const float side : {-1.0F, 1.0F}) {
    const float swing = side * std::sin(2 * kPi * stride);
    const float bend = 0.65F * std::max(side * std::cos(2 * kPi * stride + 0.5F), 0.0F);
    const Vec3 hip(0, 0.085F * side, 0.92F);
    const Vec3 knee = hip + 0.44F * hanging(0.36F * swing + 0.3F * bend);
    const Vec3 shoulder(0, 0.215F * side, 1.39F);
    body[next++] = {hip, knee, 0.088F};
    body[next++] = {knee, knee + 0.44F * hanging(0.36F * swing - 0.7F * bend), 0.068F};
    body[next++] = {shoulder, shoulder + 0.55F * hanging(-0.35F * swing) + Vec3(0, 0.03F * side, 0), 0.052F};
    body[next++] = {{0, 0.055F * side, 0.99F}, {0.01F, 0.075F * side, 1.35F}, 0.13F};
  }
  body[next++] = {{0.025F, 0, 1.58F}, {0.025F, 0, 1.63F}, 0.092F};
  body[next++] = {{-0.005F, 0, 1.63F}, {0.005F, 0, 1.655F}, 0.098F};
  return body;
}

PartHit FirstPartHit(const Body& body, const Ray& ray) {
  PartHit first;
  for (size_t part = 0; part < kBodyParts; ++part) {
    const float distance = EntryDistance(ray, body[part]);
    if (distance < first.distance) first = {part, distance};
  }
  return first;
}

Walker WalkerAt(int index, double clock_s, const Street& street) {
  const Round round = RoundOf(index);
  const double walked_m = clock_s * round.speed_m_per_s;
  const Place place = PlaceOn(round, walked_m);
  const double double_steps = walked_m / kDoubleStepM + Hash(index, 31);

  Walker walker;
  walker.feet = street.OnGround(place.position);
  walker.facing = place.facing;
  walker.scale = 1 + 0.06F * Hash(index, 32);
  walker.stride = static_cast<float>(double_steps - std::floor(double_steps));
  walker.albedos = ClothesOf(index);
  const auto in_world = [&walker](const Capsule& own) {
    return Capsule{walker.feet + walker.scale * walker.DirectionToWorld(own.from),
                   walker.feet + walker.scale * walker.DirectionToWorld(own.to), walker.scale * own.radius};
  };
  std::ranges::transform(BodyInStride(walker.stride), walker.body.begin(), in_world);
  walker.bounds = in_world({{0, 0, 0.15F}, {0, 0, 1.3F}, 0.55F});
  return walker;
}

}  // namespace gnomon::demo
