#include "simulation/demo/materials.h"

namespace gnomon::demo {
namespace {

/// std::floor is a library call on x86-64's base instruction set.
int Floor(float value) {
  const int truncated = static_cast<int>(value);
  return truncated - static_cast<int>(value < static_cast<float>(truncated));
}

float Smooth(float share) { return share * share * (3 - 2 * share); }

float Blend(float a, float b, float share) { return a + (b - a) * share; }

Rgb Painted(const Rgb& under, const Rgb& paint, float share) { return under + (paint - under) * share; }

float Noise(const Vec2& at) {
  const int column = Floor(at.x());
  const int row = Floor(at.y());
  const float right = Smooth(at.x() - static_cast<float>(column));
  const float up = Smooth(at.y() - static_cast<float>(row));
  return Blend(Blend(Hash(column, row), Hash(column + 1, row), right),
               Blend(Hash(column, row + 1), Hash(column + 1, row + 1), right), up);
}

/// How much of a detail of `size` survives a blur.
float Sharpness(float size, float blur) { return std::clamp(1.5F - blur / size, 0.0F, 1.0F); }

/// The share of an interval of `width` about `at` that lies between `from` and `to`.
float Band(float at, float width, float from, float to) {
  return std::max(std::min(at + width / 2, to) - std::max(at - width / 2, from), 0.0F) / width;
}

/// The same for a band that repeats.
float Bands(float at, float width, float period, float from, float to) {
  const auto covered_up_to = [&](float end) {
    const auto periods = static_cast<float>(Floor(end / period));
    return periods * (to - from) + std::clamp(end - periods * period, from, to) - from;
  };
  return std::clamp((covered_up_to(at + width / 2) - covered_up_to(at - width / 2)) / width, 0.0F, 1.0F);
}

/// Staggered courses of blocks, each of its own shade, with dark joints.
Rgb Masonry(const Rgb& colour, const Vec2& at, const Vec2& size, const Vec2& block, float joint) {
  const int course = Floor(at.y() / block.y());
  const float along = at.x() + block.x() * Hash(course, 7);
  const int place = Floor(along / block.x());
  const float sharpness = Sharpness(block.y(), size.maxCoeff());
  const float shade = 1 + 0.16F * sharpness * Hash(place, course);
  const float warmth = 0.05F * sharpness * Hash(course, place + 99);
  const float face = Bands(along, size.x(), block.x(), joint, block.x()) *
                     Bands(at.y(), size.y(), block.y(), joint, block.y());
  return colour * Rgb(1 + warmth, 1, 1 - warmth) * Blend(0.55F, shade, face);
}

Rgb Paving(const Rgb& colour, const Vec2& at, const Vec2& size) {
  const Rgb slabs = Masonry(colour, at, size, {0.62F, 0.4F}, 0.014F);
  const float inlay =
      std::max(Bands(at.x() + 1.4F, size.x(), 4.8F, 0, 0.3F), Bands(at.y(), size.y(), 4.8F, 2, 2.4F));
  return slabs * Painted(Rgb::Ones(), Rgb(0.92F, 0.76F, 0.68F), inlay);
}

/// Windows with frames and glazing bars; shops have a sign and a wide pane in each bay of the ground floor.
Rgb Facade(const Material& material, const Vec2& at, const Vec2& size) {
  constexpr float kBay = 2.5F;
  constexpr float kStorey = 3;
  const auto across = [&](float from, float to) { return Bands(at.x(), size.x(), kBay, from, to); };
  const auto up = [&](float from, float to) { return Bands(at.y(), size.y(), kStorey, from, to); };
  const int bay = Floor(at.x() / kBay);
  const int storey = Floor(at.y() / kStorey);
  const Rgb trim(0.6F, 0.58F, 0.53F);
  const Rgb glass = Rgb(0.05F, 0.075F, 0.1F) * (1.2F + 0.5F * Hash(bay, storey) + 0.5F * Noise(at * 1.3F));

  Rgb albedo = Masonry(material.colour, at, size, {0.42F, 0.15F}, 0.015F);
  albedo = Painted(albedo, trim * 0.8F, up(2.86F, 3));
  if (storey <= 0 && material.pattern == Material::Pattern::kShop) {
    const Rgb sign =
        Rgb(0.2F, 0.16F, 0.16F) + 0.13F * Rgb(Hash(bay / 2, 1), Hash(bay / 2, 2), Hash(bay / 2, 3));
    const float letters = Band(at.y(), size.y(), 2.42F, 2.62F) * across(0.5F, 2) *
                          std::clamp(0.5F + 3 * Noise({at.x() * 9, at.y() * 7}), 0.0F, 1.0F);
    albedo = Painted(albedo, sign, across(0.15F, 2.35F) * Band(at.y(), size.y(), 0.3F, 2.75F));
    albedo = Painted(albedo, trim, letters);
    return Painted(albedo, glass, across(0.27F, 2.23F) * Band(at.y(), size.y(), 0.5F, 2.25F));
  }
  albedo = Painted(albedo, trim, across(0.62F, 1.88F) * up(0.8F, 2.45F));
  const float panes = (across(0.72F, 1.22F) + across(1.28F, 1.78F)) * (up(0.92F, 1.85F) + up(1.91F, 2.35F));
  return Painted(albedo, glass, panes);
}

}  // namespace

float Hash(int a, int b) {
  std::uint32_t bits =
      static_cast<std::uint32_t>(a) * 0x9E3779B1U + static_cast<std::uint32_t>(b) * 0x85EBCA77U + 1;
  bits = (bits ^ (bits >> 15)) * 0x2C1B3C6DU;
  bits = (bits ^ (bits >> 13)) * 0x297A2D39U;
  return static_cast<float>(bits >> 8) / (1 << 23) - 1;
}

float Grain(const Vec2& at, float blur_m) {
  float sum = 0;
  for (const float scale_m : {0.9F, 0.23F, 0.071F, 0.023F}) {
    const float sharpness = Sharpness(scale_m, blur_m);
    if (sharpness == 0) break;
    // Turned, so that the lattice does not show along the joints.
    sum += sharpness * Noise(Vec2(0.8F * at.x() + 0.6F * at.y(), 0.8F * at.y() - 0.6F * at.x()) / scale_m);
  }
  return 0.6F * sum;
}

float WettingOrder(const Vec2& at) {
  return std::clamp(0.5F + 0.55F * Noise(at / 1.1F) + 0.1F * Noise(at * 4), 0.0F, 1.0F);
}

Rgb Albedo(const Material& material, const Vec2& at, const Vec2& size) {
  const float grain = Grain(at, std::sqrt(size.prod()));
  switch (material.pattern) {
    case Material::Pattern::kPaving:
      return Paving(material.colour, at, size) * (1 + 0.2F * grain);
    case Material::Pattern::kHouse:
    case Material::Pattern::kShop:
      return Facade(material, at, size) * (1 + 0.14F * grain);
    case Material::Pattern::kPlanks:
      return Masonry(material.colour, at, size, {1.7F, 0.14F}, 0.014F) * (1 + 0.2F * grain);
    case Material::Pattern::kHedge:
      return material.colour * std::max(1 + 0.9F * Grain(at * 2, 2 * size.minCoeff()), 0.2F);
    case Material::Pattern::kStone:
      break;
  }
  return material.colour * (1 + 0.22F * grain);
}

}  // namespace gnomon::demo
