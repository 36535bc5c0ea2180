#include "simulation/random/ground.h"

#include "simulation/random/noise.h"

namespace gnomon::simulation {

Ground::Paving Ground::RandomPaving(Dice& dice, const Rgb& albedo) {
  return {albedo, dice.LogUniform(0.02F, 0.35F), dice.Chance(0.35F) ? dice.LogUniform(0.15F, 1.5F) : 0,
          dice.LogUniform(0.03F, 0.35F)};
}

Ground::Ground(Dice& dice, const Eigen::Vector2f& centre_m, float extent_m, float course)
    : seed_(dice.Bits()),
      centre_m_(centre_m),
      along_(std::cos(course), std::sin(course)),
      usual_albedo_(dice.Tint(dice.Chance(0.75F) ? 0.07F : 0.35F) * Rgb(1.06F, 1, 0.92F)),
      paving_(RandomPaving(dice, usual_albedo_ *= dice.LogUniform(0.07F, 0.42F))),
      grain_m_(extent_m * dice.LogUniform(0.006F, 0.04F)),
      stain_m_(dice.LogUniform(0.4F, 5)),
      stains_(dice.LogUniform(0.02F, 0.3F)),
      tyre_marks_(dice.Chance(0.5F) ? dice.Uniform(0, 0.35F) : 0),
      patches_(dice.Chance(0.3F) ? dice.Uniform(0.1F, 0.9F) : 0),
      cracks_(dice.Chance(0.3F) ? dice.Uniform(0.004F, 0.02F) : 0),
      roughness_(dice.LogUniform(0.01F, 0.15F)),
      gloss_(dice.Chance(0.18F) ? dice.LogUniform(0.5F, 3) : dice.Uniform(0, 0.15F)) {
  const int verges = dice.Whole(0, 3);
  const int markings = dice.Chance(0.7F) ? dice.Whole(1, 8) : 0;
  for (int i = 0; i < verges + markings; ++i) {
    const float turn = course + kPi / 2 + (dice.Chance(0.75F) ? 0 : dice.Uniform(0, kPi));
    Strip strip{{std::cos(turn), std::sin(turn)}, dice.Normal(extent_m / 2), 0, 0, {}};
    if (i < verges) {
      strip.half_width_m = extent_m * dice.LogUniform(0.02F, 0.3F);
      const bool is_grass = dice.Chance(0.35F);
      const Rgb tint = dice.Tint(0.2F) * (is_grass ? Rgb(0.35F, 0.5F, 0.12F) : Rgb::Ones());
      strip.paving = RandomPaving(dice, tint * dice.LogUniform(0.06F, 0.55F));
    } else {
      strip.half_width_m = dice.LogUniform(0.04F, 0.25F);
      strip.dash_m = dice.Chance(0.5F) ? dice.LogUniform(0.5F, 4) : 0;
      const Rgb tint = dice.Chance(0.75F) ? Rgb::Ones() : Rgb(1, 0.7F, 0.15F);
      strip.paving = {tint * dice.Uniform(0.3F, 0.75F), 0.15F, 0, 0};
    }
    strips_.push_back(strip);
  }
}

Rgb Ground::AlbedoAt(const Eigen::Vector2f& point_m) const {
  const auto cross = [](const Eigen::Vector2f& a, const Eigen::Vector2f& b) {
    return a.x() * b.y() - a.y() * b.x();
  };
  const Eigen::Vector2f offset = point_m - centre_m_;
  const Paving* paving = &paving_;
  for (const Strip& strip : strips_) {
    if (std::abs(offset.dot(strip.across) - strip.offset_m) < strip.half_width_m &&
        (strip.dash_m == 0 ||
         std::remainder(cross(strip.across, offset), 2.5F * strip.dash_m) > strip.dash_m / 4))
      paving = &strip.paving;
  }
  const float x = offset.dot(along_);
  const float y = cross(along_, offset);
  const float stain = ValueNoise(x / stain_m_, y / stain_m_, seed_) +
                      0.4F * ValueNoise(3.1F * x / stain_m_, 3.1F * y / stain_m_, seed_ + 1);
  float log_factor = paving->grain * ValueNoise(x / grain_m_, y / grain_m_, seed_ + 2) + stains_ * stain +
                     tyre_marks_ * ValueNoise(x / 25, y * 1.3F, seed_ + 3);
  if (stain > 0.5F) log_factor -= patches_;
  if (std::abs(stain + 0.3F) < cracks_) log_factor -= 0.8F;
  if (paving->tile_m > 0) {
    const float column = x / paving->tile_m;
    const float row = y / paving->tile_m;
    const bool in_joint = std::min(column - std::floor(column), row - std::floor(row)) < 0.07F;
    log_factor += paving->tile_variety * (in_joint ? -2.5F : CellNoise(column, row, seed_ + 4));
  }
  return (paving->albedo * std::exp(log_factor)).min(0.9F);
}

Eigen::Vector2f Ground::SlopeAt(const Eigen::Vector2f& point_m) const {
  const Eigen::Vector2f place = point_m / grain_m_;
  return roughness_ * Eigen::Vector2f(CellNoise(place.x(), place.y(), seed_ + 5),
                                      CellNoise(place.x(), place.y(), seed_ + 6));
}

}  // namespace gnomon::simulation
